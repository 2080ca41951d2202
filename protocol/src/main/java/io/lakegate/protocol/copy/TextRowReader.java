package io.lakegate.protocol.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOptions.Header;
import io.lakegate.protocol.copy.LineScanner.Outcome;
import io.lakegate.protocol.value.input.Utf8;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.UnmappableCharacterException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** COPY's text and CSV formats. Fields come out as valid UTF-8, with quotes and escapes undone. */
final class TextRowReader extends RowReader {
    private static final int SHOWN_BYTES = 256;

    private final CopyOptions options;
    private final boolean csv;
    private final byte delimiter;
    private final byte[] nullText;
    private final boolean[] forceNull;
    private final boolean[] forceNotNull;
    private final LineScanner scanner;
    private boolean headerPending;
    private boolean finished;
    private long linesRead;

    private byte[] text = buffer;
    private int textStart = NULL;
    private int textEnd;

    // Fields that differ from their spelling are built here, so that the line stays intact for error messages.
    private byte[] unescaped = new byte[0];
    private int unescapedEnd;

    TextRowReader(CopyOptions options, List<String> columns) {
        super(columns);
        this.options = options;
        csv = options.format() == CopyOptions.DataFormat.CSV;
        delimiter = options.delimiter();
        nullText = options.nullText().getBytes(UTF_8);
        forceNull = flags(columns, options.forceNull());
        forceNotNull = flags(columns, options.forceNotNull());
        scanner = new LineScanner(options);
        headerPending = options.header() != Header.ABSENT;
    }

    private static boolean[] flags(List<String> columns, List<String> chosen) {
        boolean[] flags = new boolean[columns.size()];
        chosen.forEach(name -> flags[columns.indexOf(name)] = true);
        return flags;
    }

    @Override
    public boolean next() {
        if (headerPending) {
            if (!nextLine()) {
                return false;
            }
            if (options.header() == Header.MATCH) {
                matchHeader();
            }
            headerPending = false;
        }
        if (!nextLine() || (finished && textStart == textEnd)) {
            return false;
        }
        split();
        if (fieldCount > columns.size()) {
            throw badFormat("extra data after last expected column");
        }
        return true;
    }

    private boolean nextLine() {
        textStart = NULL;
        if (finished) {
            // What follows the end marker is ignored.
            position = limit;
            return false;
        }
        Outcome outcome;
        try {
            outcome = scanner.scan(buffer, position, limit, inputEnded);
        } finally {
            line = linesRead + 1 + scanner.quotedBreaks();
        }
        checkRowSize(scanner.length());
        if (outcome == Outcome.INCOMPLETE) {
            return false;
        }
        takeText(position, position + scanner.length());
        linesRead = line;
        position += scanner.scanned();
        scanner.startLine();
        finished = outcome == Outcome.LAST_LINE;
        return true;
    }

    private void takeText(int from, int to) {
        byte[] bytes = buffer;
        int start = from;
        int end = to;
        if (scanner.needsEncodingCheck()) {
            if (!options.encoding().equals(UTF_8)) {
                bytes = transcode(from, to);
                start = 0;
                end = bytes.length;
            }
            Utf8.check(bytes, start, end);
        }
        text = bytes;
        textStart = start;
        textEnd = end;
    }

    private byte[] transcode(int from, int to) {
        ByteBuffer bytes = ByteBuffer.wrap(buffer, from, to - from);
        try {
            return options.encoding().newDecoder().decode(bytes).toString().getBytes(UTF_8);
        } catch (CharacterCodingException e) {
            throw new SqlException(
                    e instanceof UnmappableCharacterException
                            ? SqlState.UNTRANSLATABLE_CHARACTER
                            : SqlState.CHARACTER_NOT_IN_REPERTOIRE,
                    "invalid byte sequence for encoding \"%s\": 0x%02x".formatted(options.encoding(), bytes.get()),
                    e);
        }
    }

    private void matchHeader() {
        split();
        if (fieldCount != columns.size()) {
            throw badFormat(
                    "wrong number of fields in header line: got %d, expected %d".formatted(fieldCount, columns.size()));
        }
        for (int field = 0; field < fieldCount; field++) {
            String name = isNull(field) ? null : Utf8.string(bytes(field), start(field), end(field));
            if (!columns.get(field).equals(name)) {
                String got = name == null ? "null value (\"" + options.nullText() + "\")" : '"' + name + '"';
                throw badFormat("column name mismatch in header line field %d: got %s, expected \"%s\""
                        .formatted(field + 1, got, columns.get(field)));
            }
        }
    }

    private void split() {
        byte[] bytes = text;
        int end = textEnd;
        byte separator = delimiter;
        byte marker = csv ? options.quote() : (byte) '\\';
        fieldCount = 0;
        unescapedEnd = 0;
        for (int at = textStart; at <= end; at++) {
            int start = at;
            while (at < end && bytes[at] != separator && bytes[at] != marker) {
                at++;
            }
            if (at < end && bytes[at] == marker) {
                if (unescaped.length < end - textStart) {
                    unescaped = new byte[2 * (end - textStart)];
                }
                at = csv ? addQuoted(start) : addEscaped(start);
            } else if (isNullText(bytes, start, at) && !isSet(forceNotNull)) {
                addField(bytes, NULL, NULL);
            } else {
                addField(bytes, start, at);
            }
        }
    }

    /** Returns where the field ends. Quotes may open and close anywhere in it. */
    private int addQuoted(int start) {
        byte quote = options.quote();
        byte escape = options.escape();
        int out = unescapedEnd;
        boolean inQuotes = false;
        int at = start;
        while (at < textEnd && (inQuotes || text[at] != delimiter)) {
            byte c = text[at++];
            if (inQuotes && c == escape && at < textEnd && (text[at] == quote || text[at] == escape)) {
                unescaped[out++] = text[at++];
            } else if (c == quote) {
                inQuotes = !inQuotes;
            } else {
                unescaped[out++] = c;
            }
        }
        if (inQuotes) {
            throw badFormat("unterminated CSV quoted field");
        }
        addUnescaped(out, isSet(forceNull) && isNullText(unescaped, unescapedEnd, out));
        return at;
    }

    /** Returns where the field ends. */
    private int addEscaped(int start) {
        int out = unescapedEnd;
        boolean numericEscape = false;
        int at = start;
        while (at < textEnd && text[at] != delimiter) {
            int c = text[at++];
            if (c == '\\') {
                if (at == textEnd) {
                    addUnescaped(out, isNullText(text, start, at - 1));
                    return at;
                }
                c = text[at++];
                if (c >= '0' && c <= '7') {
                    c -= '0';
                    for (int more = 0; more < 2 && at < textEnd && text[at] >= '0' && text[at] <= '7'; more++) {
                        c = c << 3 | (text[at++] - '0');
                    }
                    numericEscape = true;
                } else if (c == 'x' && isHexDigit(at)) {
                    c = HexFormat.fromHexDigit(text[at++]);
                    c = isHexDigit(at) ? c << 4 | HexFormat.fromHexDigit(text[at++]) : c;
                    numericEscape = true;
                } else {
                    int named = "bfnrtv".indexOf(c);
                    c = named < 0 ? c : "\b\f\n\r\t\013".charAt(named);
                }
            }
            unescaped[out++] = (byte) c;
        }
        // The NULL marker is compared as it was spelled, so \\N is text.
        boolean isNull = isNullText(text, start, at);
        if (numericEscape && !isNull) {
            Utf8.check(unescaped, unescapedEnd, out);
        }
        addUnescaped(out, isNull);
        return at;
    }

    private void addUnescaped(int end, boolean isNull) {
        addField(unescaped, isNull ? NULL : unescapedEnd, end);
        unescapedEnd = end;
    }

    private boolean isHexDigit(int at) {
        return at < textEnd && HexFormat.isHexDigit(text[at]);
    }

    private boolean isNullText(byte[] bytes, int from, int to) {
        return to - from == nullText.length && Arrays.equals(bytes, from, to, nullText, 0, nullText.length);
    }

    /** Whether the field about to be added has this flag. */
    private boolean isSet(boolean[] flags) {
        return !headerPending && fieldCount < flags.length && flags[fieldCount];
    }

    @Override
    public @Nullable String rowText() {
        return textStart == NULL
                ? null
                : Utf8.string(text, textStart, Utf8.clip(text, textStart, textEnd, SHOWN_BYTES));
    }
}
