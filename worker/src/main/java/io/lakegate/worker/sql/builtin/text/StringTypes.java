package io.lakegate.worker.sql.builtin.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.Utf8;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;

/** The lengths of varchar(n), char(n), name and "char", and the casts among them. A char(n) is stored padded. */
final class StringTypes {
    private static final int NAME_BYTES = 63;

    private StringTypes() {}

    static void addTo(RuleBook rules) {
        JavaCall fit = rules.define("fit_string", a -> fit(a.text(0), a.int4(1), a.bool(2), a.bool(3)));
        rules.add("fit(varchar) fit(bpchar)", call -> fit(call, fit));
        rules.add("cast(bpchar,text) text(bpchar)", call -> {
            Optional<Value> known = call.constantText(0).map(text -> Constants.text(unpadded(text)));
            return known.orElseGet(() -> Value.of(SqlType.TEXT, "rtrim($1, ' ')", call.argument(0)));
        });
        Rule sameText = call -> call.argument(0).as(call.result());
        rules.add("cast(char,text) text(char) text(name) varchar(name)", sameText);
        JavaCall clip = rules.define("name(text)", a -> clipped(a.text(0)));
        rules.add("cast(text,name)", call -> name(call, clip));
        Rule cast = call -> call.cast(call.argument(0), call.result());
        rules.add("name(text) name(varchar) name(bpchar) text(bool) char(text) bpchar(name) bpchar(char)", cast);
        rules.java("cast(char,int4) int4(char)", arguments -> {
            String shown = arguments.text(0);
            return shown.length() > 1 ? (byte) Integer.parseInt(shown.substring(1), 8) : (shown + "\0").codePointAt(0);
        });
        rules.java("cast(int4,char) char(int4)", a -> singleByte(a.int4(0)));
    }

    private static Value fit(Invocation call, JavaCall java) {
        Value text = call.argument(0);
        SqlType type = call.result();
        int limit = type.modifier() - 4;
        boolean pads = type.is(BaseType.BPCHAR);
        boolean explicit = call.argument(1).constant() instanceof Datum.Bool(boolean value) && value;
        if (text.isNull()) {
            return text.as(type);
        }
        Optional<String> constant = text.constantText().filter(value -> explicit || length(value) <= limit);
        if (constant.isPresent()) {
            return Constants.text(fit(constant.get(), limit, pads, explicit)).as(type);
        }
        Sql cut = Sql.of(pads ? "rpad($1, $2, ' ')" : "left($1, $2)", text, Sql.number(limit));
        if (explicit) {
            return Value.of(cut, type);
        }
        if (!Operands.repeatable(List.of(text))) {
            return java.of(type, text, Constants.integer(limit), Constants.bool(pads), call.argument(1));
        }
        Sql error = Raise.error(SqlState.STRING_DATA_RIGHT_TRUNCATION, tooLong(limit, pads));
        final String checked = "(CASE WHEN length($1) > $2 AND length(rtrim($1, ' ')) > $2 THEN $3 ELSE $4 END)";
        return call.typed(checked, text, Sql.number(limit), error, cut);
    }

    private static String fit(String text, int limit, boolean pads, boolean explicit) {
        int length = length(text);
        if (length <= limit) {
            return pads ? text + " ".repeat(Operands.checkedLength(limit) - length) : text;
        }
        if (!explicit && length(unpadded(text)) > limit) {
            throw SqlState.STRING_DATA_RIGHT_TRUNCATION.error(tooLong(limit, pads));
        }
        return text.substring(0, text.offsetByCodePoints(0, limit));
    }

    private static String tooLong(int limit, boolean pads) {
        return "value too long for type character%s(%d)".formatted(pads ? "" : " varying", limit);
    }

    static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    private static String unpadded(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    private static Value name(Invocation call, JavaCall clip) {
        Value text = call.argument(0);
        if (text.constantText().isPresent()) {
            return Constants.text(clipped(text.constantText().get())).as(call.result());
        }
        Value clipped = clip.apply(call);
        final String ifLong = "(CASE WHEN strlen($1) > $2 THEN $3 ELSE $1 END)";
        return Operands.repeatable(List.of(text)) ? call.typed(ifLong, text, Sql.number(NAME_BYTES), clipped) : clipped;
    }

    private static String clipped(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return new String(bytes, 0, Utf8.clip(bytes, 0, bytes.length, NAME_BYTES), UTF_8);
    }

    private static String singleByte(int value) {
        if (value != (byte) value) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error("\"char\" out of range");
        }
        return value < 0 ? "\\%03o".formatted(value & 0xff) : value == 0 ? "" : Character.toString(value);
    }
}
