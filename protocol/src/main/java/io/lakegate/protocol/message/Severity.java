package io.lakegate.protocol.message;

/** How grave a report is. The connection ends after a FATAL one. */
public enum Severity {
    DEBUG,
    LOG,
    INFO,
    NOTICE,
    WARNING,
    ERROR,
    FATAL
}
