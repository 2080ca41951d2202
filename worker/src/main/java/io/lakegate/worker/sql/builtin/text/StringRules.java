package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Vectors;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions that measure, search, trim, split and map strings. Letter case is that of the locale C.UTF-8. */
final class StringRules {
    /** DuckDB gives ß a capital and PostgreSQL does not, so it hides behind a code point that Unicode keeps unused. */
    private static final String UPPER = "replace(upper(replace($1, 'ß', chr(64976))), chr(64976), 'ß')";

    private StringRules() {}

    static void addTo(RuleBook rules) {
        rules.sql("length(text) char_length(text) character_length(text) textlen(text)", "length($1)");
        rules.sql("length(bpchar) char_length(bpchar) character_length(bpchar)", "length(rtrim($1, ' '))");
        rules.sql("octet_length(text) octet_length(bpchar)", "strlen($1)");
        rules.sql("bit_length(text)", "bit_length($1)");
        rules.sql("lower(text)", "lower($1)");
        final String upperIfNeeded = "CASE WHEN contains($1, 'ß') THEN " + UPPER + " ELSE upper($1) END";
        rules.add("upper(text)", call -> call.sql(Operands.isColumn(call.argument(0)) ? upperIfNeeded : UPPER));
        rules.add("initcap(text)", rules.defineVector("initcap(text)", StringRules::capitalise)::apply);
        for (String side : List.of("ltrim", "rtrim", "btrim")) {
            Sql function = Sql.word(side.equals("btrim") ? "trim" : side);
            rules.sql(side + "(text)", "$2($1, ' ')", function);
            rules.sql(side + "(text,text)", "$3($1, $2)", function);
        }
        rules.sql("replace(text,text,text)", "replace($1, $2, $3)");
        Substitutions.addTo(rules);
        rules.sql("strpos(text,text) position(text,text)", "strpos($1, $2)");
        rules.sql("starts_with(text,text) ^@(text,text)", "prefix($1, $2)");
        rules.sql("ascii(text)", "ascii($1)");
        rules.sql("md5(text) md5(bytea)", "md5($1)");
        rules.sql("to_hex(int4)", "lower(to_hex(CAST($1 AS BIGINT) & 4294967295))");
        rules.sql("to_hex(int8)", "lower(to_hex($1))");
        // DuckDB's own keeps a letter and its accents together.
        rules.java(
                "reverse(text)",
                a -> new StringBuilder(a.text(0)).reverse().toString(),
                (call, java) -> Operands.isColumn(call.argument(0))
                        ? call.sql("CASE WHEN strlen($1) = length($1) THEN reverse($1) ELSE $2 END", java.apply(call))
                        : java.apply(call));
        rules.java("chr(int4)", a -> character(a.int4(0)), (call, chr) -> {
            long code = call.argument(0).constantInteger().orElse(0);
            return code > 0 && code < Character.MIN_SURROGATE ? Constants.text(character((int) code)) : chr.apply(call);
        });
        rules.java("normalize(text,text)", a -> Normalizer.normalize(a.text(0), form(a)));
        rules.java("is_normalized(text,text)", a -> Normalizer.isNormalized(a.text(0), form(a)));
        for (String symbol : List.of("<", "<=", ">", ">=")) {
            rules.add("~" + symbol + "~(*)", call -> call.call(symbol, call.argument(0), call.argument(1)));
        }

        rules.java("split_part(text,text,int4)", StringRules::part, (call, java) -> {
            boolean fromStart = call.argument(2).constantInteger().orElse(0) > 0;
            return hasSeparator(call) && fromStart ? call.sql("split_part($1, $2, $3)") : java.apply(call);
        });
        JavaCall split = rules.define(JavaCall.lenient("string_to_array", StringRules::toArray));
        rules.add("string_to_array(*) string_to_table(*)", call -> {
            boolean plain = hasSeparator(call) && call.arguments().size() == 2 && Operands.repeatable(call.arguments());
            return plain ? call.sql("CASE WHEN $1 = '' THEN [] ELSE string_split($1, $2) END") : split.apply(call);
        });
    }

    private static boolean hasSeparator(Invocation call) {
        return !call.constantText(1).orElse("").isEmpty();
    }

    private static String part(Arguments arguments) {
        long field = arguments.integer(2);
        if (field == 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("field position must not be zero");
        }
        List<String> parts = split(arguments.text(0), arguments.text(1));
        long index = field > 0 ? field - 1 : parts.size() + field;
        return index >= 0 && index < parts.size() ? parts.get((int) index) : "";
    }

    private static @Nullable List<Datum> toArray(Arguments arguments) {
        if (arguments.isNull(0)) {
            return null;
        }
        String text = arguments.text(0);
        List<String> parts = arguments.isNull(1) || text.isEmpty()
                ? text.codePoints().mapToObj(Character::toString).toList()
                : split(text, arguments.text(1));
        Datum absent = arguments.count() > 2 ? arguments.get(2) : Datum.NULL;
        Stream<Datum> texts = parts.stream().map(Datum.Text::new);
        return texts.map(part -> part.equals(absent) ? Datum.NULL : part).toList();
    }

    private static List<String> split(String text, String separator) {
        List<String> parts = new ArrayList<>();
        int from = 0;
        for (int at = text.indexOf(separator); at >= 0 && !separator.isEmpty(); at = text.indexOf(separator, from)) {
            parts.add(text.substring(from, at));
            from = at + separator.length();
        }
        parts.add(text.substring(from));
        return parts;
    }

    private static void capitalise(Vectors vectors) {
        Vectors.Input texts = vectors.argument(0);
        byte[] bytes = new byte[256];
        for (int row = 0; row < vectors.size(); row++) {
            boolean fits = !texts.isNull(row) && texts.length(row) + 2 * Long.BYTES <= bytes.length;
            int end = fits ? texts.copy(row, bytes, 0) : 0;
            if (fits && capitaliseAscii(bytes, end)) {
                vectors.result().setBytes(row, bytes, 0, end);
            } else {
                vectors.result().set(row, texts.get(row) instanceof Datum.Text(String text) ? capitalised(text) : null);
            }
        }
    }

    /** False if the text is not ASCII. */
    private static boolean capitaliseAscii(byte[] bytes, int end) {
        boolean inWord = false;
        int seen = 0;
        for (int at = 0; at < end; at++) {
            int next = bytes[at];
            int lower = next | 0x20;
            boolean letter = lower >= 'a' && lower <= 'z';
            bytes[at] = (byte) (letter ? lower - (inWord ? 0 : 0x20) : next);
            inWord = letter || (next >= '0' && next <= '9');
            seen |= next;
        }
        return seen >= 0;
    }

    private static String capitalised(String text) {
        StringBuilder out = new StringBuilder(text.length());
        boolean inWord = false;
        for (int at = 0; at < text.length(); ) {
            int letter = text.codePointAt(at);
            at += Character.charCount(letter);
            out.appendCodePoint(inWord ? Character.toLowerCase(letter) : Character.toUpperCase(letter));
            inWord = Character.isAlphabetic(letter) || Character.isDigit(letter);
        }
        return out.toString();
    }

    private static String character(int code) {
        if (code < 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("character number must be positive");
        }
        if (code == 0) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error("null character not permitted");
        }
        if (code > Character.MAX_CODE_POINT || Character.getType(code) == Character.SURROGATE) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error("requested character not valid for encoding: " + code);
        }
        return Character.toString(code);
    }

    private static Normalizer.Form form(Arguments arguments) {
        return arguments.parsed(1, StringRules::form);
    }

    private static Normalizer.Form form(String name) {
        return Arrays.stream(Normalizer.Form.values())
                .filter(form -> form.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> SqlState.INVALID_PARAMETER_VALUE.error("invalid normalization form: " + name));
    }
}
