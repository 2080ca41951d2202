package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Carries a COLLATE clause through an expression in its type, since several of DuckDB's functions ignore their own. */
public final class Collations {
    /** The order of bytes. Only a clause gives it to a value, so it goes before a collation that a column has. */
    public static final String BYTES = "c";

    /** The same order, with only ASCII's letters for letters. */
    public static final String ASCII = "posix";

    /** DuckDB's collations that are not ICU's, and what each does to a text. */
    private static final Map<String, String> FOLDINGS =
            Map.of("nocase", "lower", "noaccent", "strip_accents", "nfc", "nfc_normalize");

    private Collations() {}

    /** A value that is no text, and no array of texts, stays as it is. */
    public static Value under(String name, Value value) {
        SqlType type = value.type();
        SqlType collated =
                new SqlType(type.base(), type.dimensions(), type.modifier(), new SqlType.Detail.Collated(name));
        return Conversions.isString(type.element()) && !type.hasLabels() ? value.as(collated) : value;
    }

    /** What gives a value the collation of these operands, if they have one. */
    static UnaryOperator<Value> of(List<Value> operands) {
        String found = null;
        for (Value operand : operands) {
            if (operand.type().detail() instanceof SqlType.Detail.Collated(String name)
                    && (found == null || !isByBytes(found))) {
                if (found != null && !found.equals(name) && !isByBytes(name)) {
                    throw SqlState.COLLATION_MISMATCH.error(
                            "collation mismatch between \"%s\" and \"%s\"", found, name);
                }
                found = name;
            }
        }
        String name = found;
        return value -> name == null ? value : under(name, value);
    }

    /** Texts that ICU finds equal are in the order of their bytes, as in PostgreSQL. */
    static Value sortKey(String name, Value text) {
        if (isByBytes(name)) {
            return Value.of(SqlType.TEXT, "($1 COLLATE c)", text);
        }
        Sql key = Sql.of("_text");
        List<String> steps = List.of(Lexer.fold(name).split("\\.", -1));
        for (String step : steps) {
            key = FOLDINGS.containsKey(step)
                    ? Sql.of("$1($2)", Sql.word(FOLDINGS.get(step)), key)
                    : Sql.of("icu_sort_key($1, $2) || '00' || hex(_text)", key, Sql.literal(step));
        }
        return Value.of(SqlType.of(BaseType.BYTEA), "list_transform([$1], lambda _text: encode($2))[1]", text, key);
    }

    private static boolean isByBytes(String name) {
        return name.equals(BYTES) || name.equals(ASCII);
    }
}
