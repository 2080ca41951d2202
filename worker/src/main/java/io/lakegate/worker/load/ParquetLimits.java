package io.lakegate.worker.load;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.DuckType.Id;
import io.lakegate.worker.sql.remedy.ParquetValues;
import java.math.BigDecimal;
import java.util.Set;

/**
 * The values that DuckDB cannot write to a Parquet file as they are. They are refused even where the lake
 * would inline the row, because it goes to a file later.
 */
public final class ParquetLimits {
    private static final Set<Id> LIMITED = Set.of(Id.INTERVAL, Id.TIME_TZ, Id.TIME_NS, Id.HUGEINT, Id.UHUGEINT);

    private ParquetLimits() {}

    /** Whether the type has such values, at any depth. */
    public static boolean concern(DuckType type) {
        return switch (type) {
            case DuckType.ListOf list -> concern(list.element());
            case DuckType.MapOf map -> concern(map.key()) || concern(map.value());
            case DuckType.Struct struct -> struct.fields().stream().anyMatch(field -> concern(field.type()));
            default -> LIMITED.contains(type.id());
        };
    }

    static ScalarRules rules(DuckType scalar) {
        ScalarRules plain = ScalarRules.of(scalar);
        return switch (scalar.id()) {
            case INTERVAL, TIME_TZ -> new ScalarRules(plain.clientType(), scalar, ParquetValues::require);
            case HUGEINT, UHUGEINT ->
                new ScalarRules(
                        plain.clientType(),
                        plain.vectorType(),
                        value -> requireNonNull(plain.narrowing()).apply(requireExact(value)));
            case TIME_NS -> throw ParquetValues.unwritableTime();
            default -> plain;
        };
    }

    private static Datum requireExact(Datum value) {
        if (value instanceof Datum.Numeric(BigDecimal number) && Math.abs(number.doubleValue()) >= 0x1p53) {
            throw ParquetValues.inexactInteger();
        }
        return value;
    }
}
