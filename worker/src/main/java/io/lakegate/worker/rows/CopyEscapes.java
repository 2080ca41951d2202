package io.lakegate.worker.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOptions;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;

/** COPY's text escapes or CSV quotes for one column, applied in place. */
final class CopyEscapes {
    /** A value needs room for twice its length and this much more, for quotes and for reading whole words. */
    static final int EXTRA_ROOM = 8;

    /** What the text of a number, date, time, interval, boolean or UUID can hold. */
    private static final String FIXED_SIZE_ALPHABET = "0123456789+-.:@ abcdefghimnorstuyBCDHIMNPSTY";

    private static final String CONTROLS = "\b\f\n\r\t\013";
    private static final String CONTROL_LETTERS = "bfnrtv";
    private static final byte[] END_MARKER = "\\.".getBytes(US_ASCII);
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long TOP_BITS = ONES << 7;

    private final CopyOptions options;
    private final boolean csv;
    private final boolean forceQuote;
    private final boolean onlyColumn;
    private final byte[] nullText;
    private final boolean[] special = new boolean[256];
    private final long delimiters;
    private final long quotesOrBackslashes;
    private final long foreignBits;

    CopyEscapes(CopyOptions options, boolean forceQuote, boolean onlyColumn) {
        this.options = options;
        this.forceQuote = forceQuote;
        this.onlyColumn = onlyColumn;
        csv = options.format() == CopyOptions.DataFormat.CSV;
        nullText = options.nullText().getBytes(UTF_8);
        special[options.delimiter() & 0xFF] = true;
        (csv ? "\n\r" + (char) options.quote() : CONTROLS + '\\').chars().forEach(c -> special[c] = true);
        delimiters = ONES * options.delimiter();
        quotesOrBackslashes = ONES * (csv ? options.quote() : '\\');
        foreignBits = options.encoding().equals(UTF_8) ? 0 : TOP_BITS;
    }

    static byte[] encode(String text, Charset encoding) {
        CharBuffer characters = CharBuffer.wrap(text);
        try {
            ByteBuffer encoded = encoding.newEncoder().encode(characters);
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (CharacterCodingException e) {
            throw new SqlException(
                    SqlState.UNTRANSLATABLE_CHARACTER,
                    "character U+%04X has no equivalent in encoding \"%s\""
                            .formatted(text.codePointAt(characters.position()), encoding.name()),
                    e);
        }
    }

    /** Whether a value of a fixed-size type could need escapes. With the usual options, none does. */
    boolean touchesFixedSizeValues() {
        boolean couldSpellNull =
                nullText.length > 0 && options.nullText().chars().allMatch(c -> FIXED_SIZE_ALPHABET.indexOf(c) >= 0);
        return forceQuote
                || (csv && couldSpellNull)
                || FIXED_SIZE_ALPHABET.chars().anyMatch(c -> special[c]);
    }

    /** Returns the value's new end. */
    int apply(byte[] out, int start, int end) {
        boolean plain = isSurelyPlain(out, start, end) && !(csv && needsQuotesAsAWhole(out, start, end));
        return plain ? end : rewrite(out, start, end);
    }

    /** Looks at eight bytes at a time. Subtracting borrows from the top bit of a byte that is under the bound. */
    private boolean isSurelyPlain(byte[] out, int start, int end) {
        long found = 0;
        for (int i = start; i < end; i += 8) {
            long word = (long) WORD.get(out, i);
            long under =
                    (word - ONES * ('\r' + 1)) | ((word ^ delimiters) - ONES) | ((word ^ quotesOrBackslashes) - ONES);
            long inside = -1L >>> (8 * Math.max(i + 8 - end, 0));
            found |= ((under & ~word) | (word & foreignBits)) & inside;
        }
        return (found & TOP_BITS) == 0;
    }

    private int rewrite(byte[] out, int start, int end) {
        boolean needed = csv && needsQuotesAsAWhole(out, start, end);
        for (int i = start; i < end && !needed; i++) {
            needed = special[out[i] & 0xFF];
        }
        int last = end;
        if (needed) {
            last = csv ? quote(out, start, end) : escape(out, start, end);
        }
        // Not earlier: in some encodings, the second byte of a character can look like a backslash.
        return foreignBits == 0 ? last : transcode(out, start, last);
    }

    private boolean needsQuotesAsAWhole(byte[] out, int start, int end) {
        return forceQuote || spells(out, start, end, nullText) || (onlyColumn && spells(out, start, end, END_MARKER));
    }

    private static boolean spells(byte[] out, int start, int end, byte[] word) {
        return end - start == word.length && Arrays.equals(out, start, end, word, 0, word.length);
    }

    private int transcode(byte[] out, int start, int end) {
        byte[] encoded = encode(new String(out, start, end - start, UTF_8), options.encoding());
        System.arraycopy(encoded, 0, out, start, encoded.length);
        return start + encoded.length;
    }

    private int escape(byte[] out, int start, int end) {
        int last = end;
        for (int i = start; i < end; i++) {
            last += special[out[i] & 0xFF] ? 1 : 0;
        }
        int to = last;
        for (int i = end - 1; to > i + 1; i--) {
            byte next = out[i];
            out[--to] = next;
            if (special[next & 0xFF]) {
                int control = CONTROLS.indexOf(next);
                out[to] = control < 0 ? next : (byte) CONTROL_LETTERS.charAt(control);
                out[--to] = '\\';
            }
        }
        return last;
    }

    private int quote(byte[] out, int start, int end) {
        byte quote = options.quote();
        byte escape = options.escape();
        int last = end + 2;
        for (int i = start; i < end; i++) {
            last += out[i] == quote || out[i] == escape ? 1 : 0;
        }
        int to = last;
        out[--to] = quote;
        for (int i = end - 1; i >= start; i--) {
            byte next = out[i];
            out[--to] = next;
            if (next == quote || next == escape) {
                out[--to] = escape;
            }
        }
        out[start] = quote;
        return last;
    }
}
