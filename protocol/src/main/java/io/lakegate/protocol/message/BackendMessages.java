package io.lakegate.protocol.message;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import java.util.List;

/** Writes what a server sends in a session, other than rows. */
public final class BackendMessages {
    private BackendMessages() {}

    /** The messages that have no body. */
    public enum Signal {
        PARSE_COMPLETE('1'),
        BIND_COMPLETE('2'),
        CLOSE_COMPLETE('3'),
        NO_DATA('n'),
        PORTAL_SUSPENDED('s'),
        EMPTY_QUERY('I'),
        COPY_DONE('c');

        private final char kind;

        Signal(char kind) {
            this.kind = kind;
        }
    }

    public static void signal(WireBuffer out, Signal signal) {
        out.endMessage(out.beginMessage(signal.kind));
    }

    public static void parameterStatus(WireBuffer out, String name, String value) {
        int message = out.beginMessage('S');
        out.putCString(name).putCString(value).endMessage(message);
    }

    public static void backendKeyData(WireBuffer out, int pid, int secret) {
        int message = out.beginMessage('K');
        out.putInt(pid).putInt(secret).endMessage(message);
    }

    public static void readyForQuery(WireBuffer out, TransactionStatus status) {
        int message = out.beginMessage('Z');
        out.putByte(status.letter()).endMessage(message);
    }

    public static void commandComplete(WireBuffer out, String tag) {
        int message = out.beginMessage('C');
        out.putCString(tag).endMessage(message);
    }

    public static void parameterDescription(WireBuffer out, List<PgType> types) {
        int message = out.beginMessage('t');
        out.putShort(types.size());
        types.forEach(type -> out.putInt(type.oid()));
        out.endMessage(message);
    }

    /** For each column: name, table OID, column number, type OID, type length, type modifier, format. */
    public static void rowDescription(WireBuffer out, List<Column> columns, List<Format> formats) {
        int message = out.beginMessage('T');
        out.putShort(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            PgType type = columns.get(i).type();
            Column.Origin origin = columns.get(i).origin();
            out.putCString(columns.get(i).name())
                    .putInt((int) origin.relation())
                    .putShort(origin.number());
            out.putInt(type.oid()).putShort(type.length()).putInt(type.modifier());
            out.putShort(formats.get(i).code());
        }
        out.endMessage(message);
    }

    public static void copyInResponse(WireBuffer out, Format format, int columnCount) {
        copyResponse(out, 'G', format, columnCount);
    }

    public static void copyOutResponse(WireBuffer out, Format format, int columnCount) {
        copyResponse(out, 'H', format, columnCount);
    }

    private static void copyResponse(WireBuffer out, char kind, Format format, int columnCount) {
        int message = out.beginMessage(kind);
        out.putByte(format.code()).putShort(columnCount);
        for (int i = 0; i < columnCount; i++) {
            out.putShort(format.code());
        }
        out.endMessage(message);
    }

    /** An ErrorResponse or a NoticeResponse, by severity: lettered fields, then a zero. */
    public static void report(WireBuffer out, Severity severity, SqlException report) {
        int message = out.beginMessage(
                switch (severity) {
                    case DEBUG, LOG, INFO, NOTICE, WARNING -> 'N';
                    case ERROR, FATAL -> 'E';
                });
        out.putByte('S').putCString(severity.name());
        out.putByte('V').putCString(severity.name());
        out.putByte('C').putCString(report.state().code());
        out.putByte('M').putCString(report.getMessage());
        report.fields().forEach((field, value) -> out.putByte(field.letter()).putCString(value));
        out.putByte(0).endMessage(message);
    }
}
