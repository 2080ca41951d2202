package io.lakegate.protocol.message;

/** How grave a report is. The connection ends after a FATAL one. */
public enum Severity {
    NOTICE,
    WARNING,
    ERROR,
    FATAL
}
