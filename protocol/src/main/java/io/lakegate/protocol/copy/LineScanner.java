package io.lakegate.protocol.copy;

import io.lakegate.protocol.SqlException;

/**
 * Finds where a line of text or CSV ends. It keeps its place in a line that has not all arrived, so each byte is looked
 * at once however the data is cut. As in PostgreSQL, the first line's ending is the only one that later lines may use.
 */
final class LineScanner {
    enum Outcome {
        LINE,
        /** The data ends with this line, which does not count if it is empty. */
        LAST_LINE,
        INCOMPLETE
    }

    private enum Ending {
        UNKNOWN,
        LF,
        CR,
        CRLF
    }

    private final boolean csv;
    private final byte quote;
    private final byte escape;
    private final boolean[] special = new boolean[256];
    private final boolean[] startsPair = new boolean[256];
    private Ending ending = Ending.UNKNOWN;

    private int scanned;
    private boolean inQuotes;
    private int length;
    private int quotedBreaks;
    private boolean needsCheck;

    LineScanner(CopyOptions options) {
        csv = options.format() == CopyOptions.DataFormat.CSV;
        quote = csv ? options.quote() : (byte) '\\';
        escape = csv ? options.escape() : (byte) '\\';
        for (int c = 128; c < 256; c++) {
            special[c] = true;
            startsPair[c] = Encodings.startsPair(options.encoding(), c);
        }
        for (int c : new int[] {0, '\r', '\n', '\\', quote, escape}) {
            special[c] = true;
        }
    }

    void startLine() {
        scanned = 0;
        quotedBreaks = 0;
        needsCheck = false;
    }

    /** The line's bytes without its ending. */
    int length() {
        return length;
    }

    /** The bytes passed so far: after a whole line, with its ending. */
    int scanned() {
        return scanned;
    }

    int quotedBreaks() {
        return quotedBreaks;
    }

    /** Whether the line has a byte that is zero or not ASCII. */
    boolean needsEncodingCheck() {
        return needsCheck;
    }

    Outcome scan(byte[] bytes, int start, int limit, boolean inputEnded) {
        boolean[] stops = special;
        int at = start + scanned;
        while (true) {
            while (at < limit && !stops[bytes[at] & 0xff]) {
                at++;
            }
            scanned = at - start;
            length = scanned;
            if (at == limit) {
                return inputEnded ? Outcome.LAST_LINE : Outcome.INCOMPLETE;
            }
            byte c = bytes[at];
            // The longest look ahead is from the backslash of \. to the end of a CRLF.
            if (c != '\n' && limit - at < 4 && !inputEnded) {
                return Outcome.INCOMPLETE;
            }
            int following = at + 1 < limit ? bytes[at + 1] : 0;
            if (c <= 0) {
                needsCheck = true;
                at += startsPair[c & 0xff] && at + 1 < limit ? 1 : 0;
            } else if (c == '\r' || c == '\n') {
                if (!inQuotes) {
                    scanned += c == '\n' ? lineFeed() : carriageReturn(following);
                    return Outcome.LINE;
                }
                quotedBreaks += c == (ending == Ending.LF ? '\n' : '\r') ? 1 : 0;
            } else if (c == '\\' && following == '.' && (!csv || at == start) && isEndMarker(bytes, at + 2, limit)) {
                return Outcome.LAST_LINE;
            } else if (at + 1 < limit && escapes(c, following)) {
                needsCheck |= following <= 0;
                at += startsPair[following & 0xff] && at + 2 < limit ? 2 : 1;
            } else if (c == quote) {
                inQuotes = csv && !inQuotes;
            }
            at++;
        }
    }

    private boolean escapes(byte c, int following) {
        return c == escape && (!csv || (inQuotes && (following == quote || following == escape)));
    }

    private int lineFeed() {
        if (ending == Ending.CR || ending == Ending.CRLF) {
            throw stray("newline", "\\n");
        }
        ending = Ending.LF;
        return 1;
    }

    private int carriageReturn(int following) {
        if (ending == Ending.UNKNOWN) {
            ending = following == '\n' ? Ending.CRLF : Ending.CR;
        }
        if (ending == Ending.LF || (ending == Ending.CRLF && following != '\n')) {
            throw stray("carriage return", "\\r");
        }
        return ending == Ending.CRLF ? 2 : 1;
    }

    /** Judges what follows a backslash and a point. In CSV, they are data unless the line ends there. */
    private boolean isEndMarker(byte[] bytes, int after, int limit) {
        int at = after;
        boolean lacksReturn = ending == Ending.CRLF && (at == limit || bytes[at] != '\r');
        if (ending == Ending.CRLF && !lacksReturn) {
            at++;
        }
        int c = at < limit ? bytes[at] : 0;
        boolean lineEnds = c == '\r' || c == '\n';
        if (csv && (lacksReturn || !lineEnds)) {
            return false;
        }
        if (!lineEnds) {
            throw RowReader.badFormat("end-of-copy marker corrupt");
        }
        if (lacksReturn || (ending != Ending.UNKNOWN && (ending == Ending.CR) != (c == '\r'))) {
            throw RowReader.badFormat("end-of-copy marker does not match previous newline style");
        }
        return true;
    }

    private SqlException stray(String name, String escaped) {
        return RowReader.badFormat("%s %s found in data".formatted(csv ? "unquoted" : "literal", name))
                .withHint("Use %s to represent %s.".formatted(csv ? "quoted CSV field" : '"' + escaped + '"', name));
    }
}
