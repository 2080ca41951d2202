package io.lakegate.worker.sql.remedy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The values that DuckDB's Parquet writer changes, at any depth of a list, struct or map. It writes a 128-bit integer as
 * a double (duckdb/ducklake#1186), cuts an interval, drops a time's offset, and invalidates the database
 * when DuckLake asks for the bounds of a TIME_NS.
 * Types here are text, as DuckDB prints them.
 */
public final class ParquetValues {
    private static final long MAX_MILLISECONDS = 0xffff_ffffL;

    private static final String EXACT = "DECIMAL(38,0)";
    private static final Set<String> HUGE = Set.of("hugeint", "uhugeint", "int128", "uint128");
    private static final Set<String> AFTER_TYPE = Set.of("not", "null", "default", "using", "array");

    private final Typing typing;
    private final UnaryOperator<Sql> hugeInteger;
    private final boolean inLake;
    private int lambdas;

    private ParquetValues(Typing typing, boolean inLake, UnaryOperator<Sql> hugeInteger) {
        this.inLake = inLake;
        this.typing = typing;
        this.hugeInteger = hugeInteger;
    }

    /** A type, or definitions of new columns, with a decimal for each 128-bit integer. */
    public static Sql exactTypes(Sql written) {
        String sql = written.text();
        Source source = Lexer.statement(sql);
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (TokenCursor in = new TokenCursor(source); !in.atEnd(); ) {
            Token token = in.next();
            // A column or field of such a name is followed by its type.
            if (!token.isName() || (in.peek().isName() && !in.atWord(AFTER_TYPE))) {
                continue;
            }
            String name = Lexer.fold(token.value());
            if (name.equals("time_ns")) {
                throw unwritableTime();
            }
            if (HUGE.contains(name)) {
                text.append(sql, copied, token.start()).append(EXACT);
                copied = token.end();
            }
        }
        return Sql.verbatim(text.append(sql, copied, sql.length()).toString());
    }

    /**
     * A query whose rows make a new table. They are then written as they are, or it fails.
     *
     * @param described the same query with no parameters
     */
    public static Sql ofQuery(Typing typing, Sql query, Sql described) {
        return selectList(typing, described, true)
                .map(items -> Sql.of("SELECT $1 FROM ($2)", items, query))
                .orElse(query);
    }

    /** What to select from the query for that. Empty if its columns need nothing. */
    public static Optional<Sql> selectList(Typing typing, Sql query, boolean inLake) {
        ParquetValues values =
                new ParquetValues(typing, inLake, value -> Sql.of("CAST($1 AS $2)", value, Sql.of(EXACT)));
        List<Sql> items = new ArrayList<>();
        boolean changes = false;
        for (Layout.Column column : typing.environment().engineColumns(query)) {
            Sql plain = Sql.of("#$1", Sql.number(items.size() + 1));
            Sql checked = values.checked(plain, column.type());
            changes |= !checked.equals(plain);
            items.add(Sql.of("$1 AS $2", checked, Sql.name(column.name())));
        }
        return changes ? Optional.of(Sql.list(items)) : Optional.empty();
    }

    /** A value for a column that exists, and so keeps its type. */
    public static Sql ofColumn(Typing typing, Sql value, String type) {
        SqlException error = inexactInteger();
        Sql inexact = Raise.error(error.state(), error.getMessage());
        UnaryOperator<Sql> exact =
                huge -> Sql.of("CASE WHEN abs(CAST($1 AS DOUBLE)) >= 2 ** 53 THEN $2 ELSE $1 END", huge, inexact);
        Sql checked = new ParquetValues(typing, true, exact).checked(Sql.of("_stored"), type);
        return Sql.of("list_transform([CAST($1 AS $2)], lambda _stored: $3)[1]", value, Sql.verbatim(type), checked);
    }

    private Sql checked(Sql value, String type) {
        return check(TokenCursor.of(type)).apply(value);
    }

    /** Reads a type. The result gives back its very argument if there is nothing to check. */
    private UnaryOperator<Sql> check(TokenCursor in) {
        UnaryOperator<Sql> check = element(in);
        while (in.at("[")) {
            in.skip();
            check = ofEach(check);
        }
        return check;
    }

    private UnaryOperator<Sql> element(TokenCursor in) {
        if (in.accept("struct", "(")) {
            return struct(in);
        }
        if (in.accept("map", "(")) {
            UnaryOperator<Sql> keys = ofEach(check(in));
            in.expect(",");
            UnaryOperator<Sql> values = ofEach(check(in));
            in.expect(")");
            return map -> {
                List<Sql> parts = List.of(Sql.of("map_keys($1)", map), Sql.of("map_values($1)", map));
                List<Sql> checked = List.of(keys.apply(parts.getFirst()), values.apply(parts.getLast()));
                return checked.equals(parts) ? map : Sql.of("map($1)", Sql.list(checked));
            };
        }
        String name = in.at("time", "with") ? "timetz" : in.peek().value();
        while (!in.atEnd() && !in.at(",") && !in.at(")") && !in.at("[")) {
            in.skip();
        }
        if (inLake && name.equals("time_ns")) {
            throw unwritableTime();
        }
        return switch (name) {
            case "hugeint", "uhugeint" -> hugeInteger;
            case "interval" -> value -> persisted(value, BaseType.INTERVAL);
            case "timetz" -> value -> persisted(value, BaseType.TIMETZ);
            default -> UnaryOperator.identity();
        };
    }

    /** The fields of a row constructor have no names, and Parquet calls them by their numbers. */
    private UnaryOperator<Sql> struct(TokenCursor in) {
        List<String> names = new ArrayList<>();
        List<UnaryOperator<Sql>> checks = in.separated(",", () -> {
            boolean named = in.peek(1).isName() && !in.peek(1).is("with");
            Token name = named ? in.next() : null;
            boolean isBare = name != null && name.kind() == Token.Kind.WORD;
            names.add(name == null ? "" : isBare ? in.source().textOf(name) : name.value());
            return check(in);
        });
        in.expect(")");
        return struct -> {
            List<Sql> fields = new ArrayList<>();
            boolean changes = false;
            for (int i = 0; i < names.size(); i++) {
                Sql field = Sql.of("struct_extract_at($1, $2)", struct, Sql.number(i + 1));
                Sql checked = checks.get(i).apply(field);
                changes |= !checked.equals(field);
                fields.add(names.get(i).isEmpty() ? checked : Sql.of("$1 := $2", Sql.name(names.get(i)), checked));
            }
            Sql maker = Sql.of(names.getFirst().isEmpty() ? "row" : "struct_pack");
            return changes
                    ? Sql.of("CASE WHEN $1 IS NOT NULL THEN $2($3) END", struct, maker, Sql.list(fields))
                    : struct;
        };
    }

    private UnaryOperator<Sql> ofEach(UnaryOperator<Sql> element) {
        Sql each = Sql.of("_part$1", Sql.number(lambdas++));
        return list -> {
            Sql checked = element.apply(each);
            return checked.equals(each) ? list : Sql.of("list_transform($1, lambda $2: $3)", list, each, checked);
        };
    }

    private Sql persisted(Sql value, BaseType type) {
        return typing.persisted(Value.of(value, SqlType.of(type)), SqlType.of(type))
                .sql();
    }

    public static SqlException inexactInteger() {
        return SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(
                "a hugeint column of a lake table holds only integers below 2^53: change its type to numeric(38,0)");
    }

    public static SqlException unwritableTime() {
        return SqlState.FEATURE_NOT_SUPPORTED.error("a lake table cannot hold a time_ns: use time or timestamp_ns");
    }

    public static Datum require(Datum value) {
        Optional<SqlException> loss = loss(value);
        if (loss.isPresent()) {
            throw loss.get();
        }
        return value;
    }

    /** The advice is in the message, because a hint does not come through DuckDB. */
    public static Optional<SqlException> loss(Datum value) {
        return switch (value) {
            case Datum.Interval span
            when span.months() < 0 || span.days() < 0 || span.micros() < 0 -> interval("a negative part");
            case Datum.Interval span when span.micros() % 1000 != 0 -> interval("a fraction of a millisecond");
            case Datum.Interval span
            when span.micros() / 1000 > MAX_MILLISECONDS -> interval("a time part beyond 1193:02:47.295");
            case Datum.TimeWithZone time
            when time.offsetSeconds() != 0 ->
                Optional.of(
                        SqlState.INVALID_TIME_ZONE_DISPLACEMENT_VALUE.error(
                                "Parquet's time cannot hold an offset: use ALTER COLUMN ... TYPE timetz, or cast the value to text"));
            default -> Optional.empty();
        };
    }

    private static Optional<SqlException> interval(String problem) {
        return Optional.of(SqlState.INTERVAL_FIELD_OVERFLOW.error(
                "Parquet's interval cannot hold %s: use ALTER COLUMN ... TYPE interval, or cast the value to text",
                problem));
    }
}
