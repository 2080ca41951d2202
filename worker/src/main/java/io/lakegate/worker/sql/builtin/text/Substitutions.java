package io.lakegate.worker.sql.builtin.text;

import io.lakegate.worker.sql.builtin.text.regex.Regex;
import io.lakegate.worker.sql.builtin.text.regex.RegexFlags;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.rules.VectorFunction;
import io.lakegate.worker.sql.rules.Vectors;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Replaces characters one by one, on the bytes of a vector of texts. DuckDB's own functions look each character up in
 * a hash table, or start a search for it.
 */
final class Substitutions {

    /** In bytes. With these limits a result is small beside the heap. */
    private static final int LONGEST_TEXT = 1 << 16;

    private static final int LONGEST_REPLACEMENT = 16;
    private static final int ASCII = 128;

    private static final JavaCall TRANSLATE =
            new JavaCall("translate_each", (VectorFunction) Substitutions::translate, false, false);
    private static final JavaCall REPLACE =
            new JavaCall("regexp_replace_each", (VectorFunction) Substitutions::replace, false, false);

    /** Gives null for a character that stays. */
    private final IntFunction<byte @Nullable []> replacement;

    private final byte[][] ofAscii = new byte[ASCII][];

    /** Whether characters in a row have one replacement between them. */
    private final boolean runs;

    private byte[] in = {};
    private byte[] out = {};

    private Substitutions(IntFunction<byte @Nullable []> replacement, boolean runs) {
        this.replacement = replacement;
        this.runs = runs;
        Arrays.setAll(ofAscii, replacement);
    }

    static void addTo(RuleBook rules) {
        rules.define(TRANSLATE);
        rules.define(REPLACE);
        rules.add("translate(text,text,text)", call -> {
            Value general = call.sql("translate($1, $2, $3)");
            return call.constantText(1).isPresent() && call.constantText(2).isPresent()
                    ? ofShortTexts(call, TRANSLATE.apply(call), general)
                    : general;
        });
    }

    /** A regexp_replace of every match, with a constant pattern and replacement. */
    static Value replaceAll(Invocation call, Regex regex, Value general) {
        String replacement = call.constantText(2).orElseThrow();
        boolean suits = regex.asCharacters().isPresent()
                && !replacement.contains("\\")
                && bytes(replacement).length <= LONGEST_REPLACEMENT;
        return suits ? ofShortTexts(call, REPLACE.apply(call), general) : general;
    }

    private static Value ofShortTexts(Invocation call, Value quick, Value general) {
        return call.typing().mayBeStored() || !Operands.isColumn(call.argument(0))
                ? general
                : call.typed(
                        "CASE WHEN strlen($1) <= $2 THEN $3 ELSE $4 END",
                        call.argument(0),
                        Sql.number(LONGEST_TEXT),
                        quick,
                        general);
    }

    private static void translate(Vectors vectors) {
        int[] from = vectors.constantText(1).codePoints().toArray();
        int[] to = vectors.constantText(2).codePoints().toArray();
        Map<Integer, byte[]> replacements = new HashMap<>();
        for (int i = 0; i < from.length; i++) {
            replacements.putIfAbsent(from[i], bytes(i < to.length ? Character.toString(to[i]) : ""));
        }
        new Substitutions(replacements::get, false).run(vectors);
    }

    private static void replace(Vectors vectors) {
        Regex.Characters sought = Regex.of(vectors.constantText(1), RegexFlags.NONE.with(vectors.constantText(3)))
                .asCharacters()
                .orElseThrow(Vectors::mismatch);
        byte[] replacement = bytes(vectors.constantText(2));
        if (replacement.length > LONGEST_REPLACEMENT) {
            throw Vectors.mismatch();
        }
        new Substitutions(code -> sought.test().test(code) ? replacement : null, sought.runs()).run(vectors);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private void run(Vectors vectors) {
        Vectors.Input texts = vectors.argument(0);
        for (int row = 0; row < vectors.size(); row++) {
            if (texts.isNull(row)) {
                vectors.result().setNull(row);
                continue;
            }
            int room = texts.length(row) + 2 * Long.BYTES;
            if (texts.kind() != Vectors.Kind.TEXT || texts.length(row) > LONGEST_TEXT) {
                throw Vectors.mismatch();
            }
            if (in.length < room) {
                in = new byte[room];
                out = new byte[room * LONGEST_REPLACEMENT];
            }
            vectors.result().setBytes(row, out, 0, substitute(texts.copy(row, in, 0)));
        }
    }

    /** Returns the length of the result. */
    private int substitute(int end) {
        int written = 0;
        boolean inRun = false;
        int at = 0;
        while (at < end) {
            int size = in[at] >= 0 ? 1 : Integer.numberOfLeadingZeros(~in[at] << 24);
            byte[] other = size == 1 ? ofAscii[in[at]] : replacement.apply(codePoint(at, size));
            for (int i = 0; other == null && i < size; i++) {
                out[written++] = in[at + i];
            }
            for (int i = 0; other != null && !inRun && i < other.length; i++) {
                out[written++] = other[i];
            }
            inRun = runs && other != null;
            at += size;
        }
        return written;
    }

    private int codePoint(int at, int size) {
        int code = in[at] & (0x7f >> size);
        for (int i = 1; i < size; i++) {
            code = code << 6 | (in[at + i] & 0x3f);
        }
        return code;
    }
}
