package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.DuckType.Id;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Between DuckLake's, DuckDB's and the translator's types. */
public final class StoredTypes {
    private StoredTypes() {}

    public static SqlType typeOf(DuckType type) {
        if (type instanceof DuckType.ListOf list) {
            return typeOf(list.element()).array();
        }
        PgType shown = ColumnTypes.of(type);
        boolean ownType = switch (type.id()) {
            case STRUCT, MAP, UNION, ARRAY, VARIANT, GEOMETRY, ENUM, BIGNUM, SQLNULL, INVALID -> true;
            default -> false;
        };
        if (ownType) {
            List<DuckType.Field> members = type instanceof DuckType.Struct struct ? struct.fields() : List.of();
            List<SqlType.Field> fields = members.stream()
                    .map(member -> new SqlType.Field(member.name(), typeOf(member.type())))
                    .toList();
            return SqlType.opaque(spelling(type).map(Sql::text).orElse(""), fields);
        }
        if (type.equals(new DuckType.Decimal(SqlType.MAX_DIGITS, SqlType.WIDE_SCALE))) {
            return SqlType.NUMERIC;
        }
        return shown.base() == BaseType.NUMERIC && shown.modifier() == PgType.NO_MODIFIER
                ? SqlType.numeric(0, false)
                : SqlType.of(shown);
    }

    static SqlType ofColumn(DuckType type) {
        SqlType found = typeOf(type);
        return found.isPlainNumeric() && !found.scaleVaries()
                ? new SqlType(found.base(), found.dimensions(), found.modifier(), SqlType.Detail.Mark.WHOLE)
                : found;
    }

    /** Empty for a type that a cast cannot name. */
    private static Optional<Sql> spelling(DuckType type) {
        return switch (type) {
            case DuckType.Decimal(int precision, int scale) ->
                Optional.of(Sql.of("DECIMAL($1,$2)", number(precision), number(scale)));
            case DuckType.ListOf list -> spelling(list.element()).map(element -> Sql.of("$1[]", element));
            case DuckType.ArrayOf array ->
                spelling(array.element()).map(element -> Sql.of("$1[$2]", element, number(array.size())));
            case DuckType.MapOf map ->
                spelling(map.key())
                        .flatMap(key -> spelling(map.value()).map(value -> Sql.of("MAP($1, $2)", key, value)));
            case DuckType.Struct struct -> spelling(struct.fields()).map(fields -> Sql.of("STRUCT($1)", fields));
            case DuckType.Union union -> spelling(union.members()).map(members -> Sql.of("UNION($1)", members));
            case DuckType.Enumeration _ -> Optional.empty();
            case DuckType.Scalar scalar -> {
                String name =
                        scalar.alias().equals("JSON") ? "JSON" : scalar.id().name();
                yield switch (scalar.id()) {
                    case INVALID, SQLNULL -> Optional.empty();
                    case TIME_TZ, TIMESTAMP_TZ -> Optional.of(Sql.word(name.replace("_", "")));
                    default -> Optional.of(Sql.word(name));
                };
            }
        };
    }

    private static Optional<Sql> spelling(List<DuckType.Field> fields) {
        List<Sql> spelled = fields.stream()
                .filter(field -> !field.name().isEmpty())
                .flatMap(field ->
                        spelling(field.type()).map(type -> Sql.of("$1 $2", Sql.name(field.name()), type)).stream())
                .toList();
        return Optional.of(Sql.list(spelled)).filter(_ -> spelled.size() == fields.size());
    }

    /** From a {@code column_type} of DuckLake's, and the columns nested in that one. */
    static DuckType ofLake(String name, List<DuckType.Field> children) {
        if (name.startsWith("decimal(")) {
            String[] digits =
                    name.substring("decimal(".length(), name.length() - 1).split(",", -1);
            return new DuckType.Decimal(Integer.parseInt(digits[0].strip()), Integer.parseInt(digits[1].strip()));
        }
        return switch (name) {
            case "list" -> new DuckType.ListOf(children.getFirst().type());
            case "map" ->
                new DuckType.MapOf(
                        children.getFirst().type(), children.getLast().type());
            case "struct" -> new DuckType.Struct(children);
            case "json" -> new DuckType.Scalar(Id.VARCHAR, "JSON");
            default -> DuckType.of(scalar(name));
        };
    }

    private static Id scalar(String name) {
        String upperCase = name.toUpperCase(Locale.ROOT);
        return switch (name) {
            case "int8" -> Id.TINYINT;
            case "int16" -> Id.SMALLINT;
            case "int32" -> Id.INTEGER;
            case "int64" -> Id.BIGINT;
            case "int128" -> Id.HUGEINT;
            case "uint8" -> Id.UTINYINT;
            case "uint16" -> Id.USMALLINT;
            case "uint32" -> Id.UINTEGER;
            case "uint64" -> Id.UBIGINT;
            case "uint128" -> Id.UHUGEINT;
            case "float32" -> Id.FLOAT;
            case "float64" -> Id.DOUBLE;
            case "timetz" -> Id.TIME_TZ;
            case "timestamp_us" -> Id.TIMESTAMP;
            case "timestamptz" -> Id.TIMESTAMP_TZ;
            case "boolean", "varchar", "blob", "uuid", "variant", "geometry" -> Id.valueOf(upperCase);
            case "date", "time", "time_ns", "interval" -> Id.valueOf(upperCase);
            case "timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns" -> Id.valueOf(upperCase);
            default -> Id.INVALID;
        };
    }

    /** For the types that the columns of system relations have. */
    public static DuckType engineType(SqlType type) {
        if (type.isArray()) {
            return new DuckType.ListOf(engineType(type.element()));
        }
        DuckType scalar = switch (type.base().storedAs()) {
            case BOOL -> DuckType.of(Id.BOOLEAN);
            case INT2 -> DuckType.of(Id.SMALLINT);
            case INT4 -> DuckType.of(Id.INTEGER);
            case INT8, OID -> DuckType.of(Id.BIGINT);
            case FLOAT4 -> DuckType.of(Id.FLOAT);
            case FLOAT8 -> DuckType.of(Id.DOUBLE);
            case NUMERIC -> new DuckType.Decimal(SqlType.MAX_DIGITS, type.scale());
            case BYTEA -> DuckType.of(Id.BLOB);
            case TIMESTAMPTZ -> DuckType.of(Id.TIMESTAMP_TZ);
            case INTERVAL -> DuckType.of(Id.INTERVAL);
            default -> DuckType.of(Id.VARCHAR);
        };
        return type.base().isVector() ? new DuckType.ListOf(scalar) : scalar;
    }
}
