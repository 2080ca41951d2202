package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A Java function as SQL calls it: {@code lakegate_<carrier>('name', arguments...)}. DuckDB has one such function for
 * each type that can carry a result, so a worker starts without registering hundreds.
 *
 * @param strict whether a NULL argument gives NULL without a call
 * @param isVolatile whether it must run for every row and every execution. Its result travels as text
 */
public record JavaCall(String name, Body function, boolean strict, boolean isVolatile) {
    public sealed interface Body permits JavaFunction, VectorFunction {}
    /** The types in which results come back. The rest are cast from one of these. */
    public enum Carrier {
        BOOLEAN,
        BIGINT,
        DOUBLE,
        VARCHAR,
        BLOB,
        DATE,
        TIME,
        TIMETZ,
        TIMESTAMP,
        TIMESTAMPTZ,
        INTERVAL;

        public String function(int dimensions) {
            return "lakegate_" + name().toLowerCase(Locale.ROOT) + "_list".repeat(dimensions);
        }
    }

    public static final String VOLATILE_FUNCTION = "lakegate_volatile";
    /** See {@link Formula#parts}. */
    public static final String PARTS_FUNCTION = "lakegate_parts";

    public static final int NUMERIC_PARTS = 4;
    /** The most digits of a decimal that DuckDB holds in 64 bits. */
    public static final int NARROW_DIGITS = 18;

    private static final List<Sql> CALLEES = Stream.of(Carrier.values())
            .map(carrier -> Sql.word(carrier.function(0)))
            .toList();

    private static final Map<String, Carrier> CARRIERS =
            Stream.of(Carrier.values()).collect(Collectors.toMap(Carrier::name, carrier -> carrier));

    public JavaCall(String name, JavaFunction function, boolean strict, boolean isVolatile) {
        this(name, (Body) function, strict, isVolatile);
    }

    /** The function whose result is the smaller of DuckDB's two large decimals that has room for these digits. */
    public static String decimalFunction(int digits, int scale) {
        return "lakegate_decimal_" + (digits <= NARROW_DIGITS ? NARROW_DIGITS : SqlType.MAX_DIGITS) + "_" + scale;
    }

    public static JavaCall eachTime(String name, JavaFunction function) {
        return new JavaCall(name, function, true, true);
    }

    /** One that is called for NULL arguments too. */
    public static JavaCall lenient(String name, JavaFunction function) {
        return new JavaCall(name, function, false, false);
    }

    /** As the rule for a function: with its arguments, and its result. */
    public Value apply(Invocation call) {
        return call.returnsSet() ? set(call.result(), call.arguments()) : of(call.result(), call.arguments());
    }

    public Value of(SqlType result, Value... arguments) {
        return of(result, List.of(arguments));
    }

    public Value of(SqlType result, List<Value> arguments) {
        List<Sql> passed = new ArrayList<>(List.of(Sql.literal(name)));
        arguments.forEach(argument -> passed.add(passed(argument)));
        boolean record = result.base() == BaseType.RECORD;
        int dimensions = result.dimensions() + (record ? 1 : 0);
        Carrier carrier = dimensions > 1 ? Carrier.VARCHAR : carrierOf(result.base());
        Sql callee = isVolatile
                ? Sql.of(VOLATILE_FUNCTION).varying(Variance.ofFunction(name).and(Variance.READS_STATE))
                : Sql.word(carrier.function(dimensions));
        Sql raw = Sql.of("$1($2)", callee, Sql.list(passed));
        if (record) {
            return result.isArray()
                    ? Value.of(result, "list_transform($1, lambda _r: $2)", raw, fields(result))
                    : Value.of(result, "list_transform([$1], lambda _r: $2)[1]", raw, fields(result));
        }
        if (result.base() == BaseType.NUMERIC && result.scaleVaries()) {
            return Value.ofText(Value.of(raw, SqlType.TEXT.withDimensions(dimensions)));
        }
        return Value.of(raw, result).castTo(result);
    }

    /** A document that Java has made need not be parsed by a cast on its way back to Java. */
    private static Sql passed(Value argument) {
        if (argument.type().is(BaseType.JSON) || argument.type().is(BaseType.JSONB)) {
            return callIn(argument).orElse(argument.sql());
        }
        return argument.needsText() ? argument.exactText() : argument.sql();
    }

    /** The arguments of this function, if the value is a call of it that may be merged with what uses it. */
    public Optional<List<Sql>> argumentsIn(Value value) {
        return callIn(value)
                .map(call -> call.parts().get(3).parts())
                .filter(list -> list.getFirst().equals(Sql.literal(name)))
                .map(list -> IntStream.range(1, (list.size() + 1) / 2)
                        .mapToObj(i -> list.get(2 * i))
                        .toList());
    }

    /** Whether a rule may take the value's SQL apart. */
    public static boolean isMergeable(Value value) {
        return callIn(value).isPresent();
    }

    /** The call inside the cast that {@link #of} writes. An operand of {@link EvaluateOnce} must stay in one piece. */
    private static Optional<Sql> callIn(Value value) {
        Sql sql = value.sql();
        while (sql instanceof Sql.Located located) {
            sql = located.inner();
        }
        List<Sql> cast = sql.parts();
        if (cast.size() != 5 || !cast.getFirst().equals(Sql.of("CAST(")) || EvaluateOnce.matters(value)) {
            return Optional.empty();
        }
        List<Sql> call = cast.get(1).parts();
        return call.size() == 5 && CALLEES.contains(call.get(1)) ? Optional.of(cast.get(1)) : Optional.empty();
    }

    /** A list of rows of this type, which is what the rule for a set-returning function gives. */
    Value set(SqlType row, List<Value> arguments) {
        Value list = of(row.array(), arguments);
        return Value.of(list.sql(), list.type().isPacked() ? SqlType.PACKED : row);
    }

    private static Sql fields(SqlType record) {
        List<Sql> fields = new ArrayList<>();
        for (SqlType.Field field : record.fields()) {
            fields.add(Sql.of(
                    "$1 := CAST(_r[$2] AS $3)", Sql.name(field.name()), Sql.number(fields.size() + 1), field.type()));
        }
        return Sql.of("struct_pack($1)", Sql.list(fields));
    }

    private static Carrier carrierOf(BaseType type) {
        String engineType = SqlType.of(type).engineName();
        return switch (engineType) {
            case "SMALLINT", "INTEGER" -> Carrier.BIGINT;
            case "FLOAT" -> Carrier.DOUBLE;
            default -> CARRIERS.getOrDefault(engineType, Carrier.VARCHAR);
        };
    }
}
