package io.lakegate.worker.sql.types;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The type of an expression: PostgreSQL's, and what is known of how DuckDB holds it.
 *
 * @param dimensions zero unless it is an array. PostgreSQL has one type for any number, and DuckDB one for each
 * @param modifier PostgreSQL's typmod
 */
public record SqlType(BaseType base, int dimensions, int modifier, Detail detail) implements Fragment {
    /** DuckDB's decimals have 38 digits. A numeric that declares no scale starts with this many of them after the point. */
    public static final int WIDE_SCALE = 18;

    public static final int MAX_DIGITS = 38;

    /** A literal or parameter that takes its type from its place. */
    public static final SqlType UNTYPED = of(BaseType.UNKNOWN);

    /** A type that only DuckDB knows, and that it has not told. */
    public static final SqlType OPAQUE = opaque("", List.of());

    public static final SqlType BOOL = of(BaseType.BOOL);
    public static final SqlType INT4 = of(BaseType.INT4);
    public static final SqlType INT8 = of(BaseType.INT8);
    public static final SqlType TEXT = of(BaseType.TEXT);
    public static final SqlType NUMERIC = of(BaseType.NUMERIC);
    /** A computed numeric of any size, each value of which has a scale of its own. DuckDB holds it as a BLOB. */
    public static final SqlType PACKED = packed(MAX_DIGITS);

    private static final Map<String, BaseType> BY_NAME = Arrays.stream(BaseType.values())
            .collect(Collectors.toMap(base -> base.name().toLowerCase(Locale.ROOT), base -> base));

    public sealed interface Detail {
        enum Mark implements Detail {
            NONE,
            /** An array that was an int2vector or oidvector, and so counts from zero. */
            FROM_ZERO,
            /** DuckDB's list of string literals, which may be stored in an array of any type. */
            LITERALS,
            /** A column of intervals or of times with a zone, which the lake holds as DuckDB's text for them. */
            AS_TEXT,
            /** A numeric column that DuckDB holds as an integer of its own, and that therefore has no point to move. */
            WHOLE
        }

        /**
         * A type that PostgreSQL lacks, such as a struct. Operations on it are left to DuckDB.
         *
         * @param name as DuckDB's casts spell it, or empty if that is not known
         * @param members a struct's
         */
        record Opaque(String name, List<Field> members) implements Detail {}

        /**
         * A numeric's digits after the point, in DuckDB.
         *
         * @param varies whether PostgreSQL would show fewer for some values, so that trailing zeros are padding
         * @param whole no value has more digits before the point. It is {@link #MAX_DIGITS} if nothing is known
         * @param lost whether its values had scales of their own before they left a subquery
         */
        record Scale(int digits, boolean varies, int whole, boolean lost) implements Detail {}

        /** See {@link #PACKED}. */
        record Packed(int whole) implements Detail {}

        /** Text under a COLLATE clause, by DuckDB's name for the collation. */
        record Collated(String name) implements Detail {}

        /** An enum type, whose values are stored as text. */
        record Labelled(PgType.Enumeration type) implements Detail {}

        /** A record is a struct with these fields. */
        record Fields(List<Field> fields) implements Detail {}
    }

    public record Field(String name, SqlType type, Column.Origin origin) {
        public Field(String name, SqlType type) {
            this(name, type, Column.Origin.NONE);
        }

        private Sql definition() {
            return Sql.of("$1 $2", Sql.name(name), type);
        }
    }

    public static SqlType of(BaseType base) {
        Detail detail =
                base == BaseType.NUMERIC ? new Detail.Scale(WIDE_SCALE, true, MAX_DIGITS, false) : Detail.Mark.NONE;
        return new SqlType(base, 0, PgType.NO_MODIFIER, detail);
    }

    public static SqlType of(PgType type) {
        PgType.Enumeration labelled = type.enumeration();
        return (labelled == null ? of(type.base()) : of(labelled))
                .withModifier(type.modifier())
                .withDimensions(type.array() ? 1 : 0);
    }

    public static SqlType of(PgType.Enumeration type) {
        return new SqlType(BaseType.TEXT, 0, PgType.NO_MODIFIER, new Detail.Labelled(type));
    }

    public static SqlType numeric(int scale, boolean varies) {
        return new SqlType(BaseType.NUMERIC, 0, PgType.NO_MODIFIER, new Detail.Scale(scale, varies, MAX_DIGITS, false));
    }

    /** A numeric of a fixed scale, with at most so many digits before the point. */
    public static SqlType decimal(int whole, int scale) {
        return numeric(scale, false).withWholeDigits(whole);
    }

    public static SqlType packed(int whole) {
        return new SqlType(
                BaseType.NUMERIC, 0, PgType.NO_MODIFIER, new Detail.Packed(Math.clamp(whole, 0, MAX_DIGITS)));
    }

    public static SqlType opaque(String name, List<Field> members) {
        return new SqlType(BaseType.UNKNOWN, 0, PgType.NO_MODIFIER, new Detail.Opaque(name, members));
    }

    public static SqlType record(List<Field> fields) {
        return new SqlType(BaseType.RECORD, 0, PgType.NO_MODIFIER, new Detail.Fields(fields));
    }

    /** By {@code pg_type.typname}. Empty for a type that Lakegate does not have. */
    public static Optional<SqlType> named(String name) {
        return name.startsWith("_")
                ? Optional.ofNullable(BY_NAME.get(name.substring(1))).map(base -> of(base).array())
                : Optional.ofNullable(BY_NAME.get(name)).map(SqlType::of);
    }

    /** Its {@code pg_type.typname}. Every enum type goes by the name that signatures have for it. */
    public String name() {
        return (isArray() ? "_" : "") + (hasLabels() ? "anyenum" : base.name().toLowerCase(Locale.ROOT));
    }

    /** Its name in messages. */
    public String sqlName() {
        return onWire().sqlName();
    }

    public PgType onWire() {
        return new PgType(base, isArray(), modifier, detail instanceof Detail.Labelled(var type) ? type : null);
    }

    /** Whether it is an enum type or an array of one. */
    public boolean hasLabels() {
        return detail instanceof Detail.Labelled;
    }

    public boolean isEnum() {
        return hasLabels() && !isArray();
    }

    /** With nothing but what tells it from other types. */
    public SqlType plain() {
        return hasLabels() ? this : of(base).withDimensions(dimensions);
    }

    public boolean is(BaseType scalar) {
        return base == scalar && !isArray() && !hasLabels();
    }

    public boolean isArray() {
        return dimensions > 0;
    }

    public boolean isOpaque() {
        return detail instanceof Detail.Opaque;
    }

    /** A type of DuckDB's that behaves as this one does. Empty if none is known. */
    public Optional<Sql> standIn() {
        return detail instanceof Detail.Opaque opaque
                ? Optional.of(opaque.name()).filter(name -> !name.isEmpty()).map(Sql::verbatim)
                : Optional.of(sql()).filter(_ -> !isUntyped());
    }

    /** The type of a struct's member, which DuckDB finds in any letter case. */
    public SqlType member(String name) {
        List<Field> members = detail instanceof Detail.Opaque opaque ? opaque.members() : List.of();
        return members.stream()
                .filter(member -> member.name().equalsIgnoreCase(name))
                .map(Field::type)
                .findFirst()
                .orElse(OPAQUE);
    }

    public boolean isUntyped() {
        return is(BaseType.UNKNOWN) && !isOpaque();
    }

    public boolean isInteger() {
        return is(BaseType.INT2) || is(BaseType.INT4) || is(BaseType.INT8);
    }

    public SqlType array() {
        return isOpaque()
                ? standIn().map(name -> opaque(name.text() + "[]", List.of())).orElse(OPAQUE)
                : withDimensions(dimensions + 1);
    }

    public SqlType element() {
        return withDimensions(0);
    }

    public SqlType withDimensions(int count) {
        Detail kept = count != dimensions && countsFromZero() ? Detail.Mark.NONE : detail;
        return isOpaque() ? OPAQUE : new SqlType(base, count, modifier, kept);
    }

    /** Whether it is a numeric without a declared precision, or an array of them. */
    public boolean isPlainNumeric() {
        return modifier == PgType.NO_MODIFIER && (detail instanceof Detail.Scale || isPacked());
    }

    /** The type of a new column of the lake. Parquet's own forms would cut an interval, and drop a time's offset. */
    public SqlType inLake() {
        return base == BaseType.INTERVAL || base == BaseType.TIMETZ
                ? new SqlType(base, dimensions, modifier, Detail.Mark.AS_TEXT)
                : this;
    }

    public boolean isHeldAsText() {
        return detail == Detail.Mark.AS_TEXT;
    }

    /** The type of the values that a column of this type gives. */
    public SqlType inQuery() {
        return isHeldAsText() ? new SqlType(base, dimensions, modifier, Detail.Mark.NONE) : this;
    }

    public boolean isVector() {
        return base.isVector() && !isArray();
    }

    public SqlType fromZero() {
        return detail == Detail.Mark.NONE ? new SqlType(base, dimensions, modifier, Detail.Mark.FROM_ZERO) : this;
    }

    public boolean countsFromZero() {
        return detail == Detail.Mark.FROM_ZERO;
    }

    public SqlType withModifier(int newModifier) {
        if (base != BaseType.NUMERIC || newModifier == PgType.NO_MODIFIER) {
            return new SqlType(base, dimensions, newModifier, detail);
        }
        int scale = (newModifier - 4) & 0xffff;
        return new SqlType(base, dimensions, newModifier, decimal(((newModifier - 4) >> 16) - scale, scale).detail);
    }

    public SqlType withoutModifier() {
        return withModifier(PgType.NO_MODIFIER);
    }

    /** For a packed numeric, that of the decimal which stands for it where only a decimal will do. */
    public int scale() {
        return detail instanceof Detail.Scale scale ? scale.digits() : isPacked() ? WIDE_SCALE : 0;
    }

    public boolean scaleVaries() {
        return isPacked() || (detail instanceof Detail.Scale scale && scale.varies());
    }

    /** Whether it is {@link #PACKED}, or an array of that. */
    public boolean isPacked() {
        return detail instanceof Detail.Packed;
    }

    /** The same, or a record with such a field. */
    public boolean hasPacked() {
        return isPacked()
                || (detail instanceof Detail.Fields(List<Field> all)
                        && all.stream().anyMatch(field -> field.type().hasPacked()));
    }

    /** The most digits that a number can have before the point, or {@link #MAX_DIGITS} if that is not known. */
    public int wholeDigits() {
        return switch (detail) {
            case Detail.Scale scale -> scale.whole();
            case Detail.Packed packed -> packed.whole();
            default ->
                switch (base) {
                    case INT2 -> 5;
                    case INT4 -> 10;
                    case INT8 -> 19;
                    default -> MAX_DIGITS;
                };
        };
    }

    /** On both sides of the point. It may be more than a decimal has. */
    public int digits() {
        return wholeDigits() + scale();
    }

    public SqlType withWholeDigits(int whole) {
        int known = Math.clamp(whole, 0, MAX_DIGITS);
        return new SqlType(
                base,
                dimensions,
                modifier,
                isPacked()
                        ? new Detail.Packed(known)
                        : new Detail.Scale(scale(), scaleVaries(), known, hasLostScale()));
    }

    public boolean hasLostScale() {
        return detail instanceof Detail.Scale scale && scale.lost();
    }

    /** A decimal's type, marked if the condition holds. */
    public SqlType withLostScale(boolean lost) {
        return lost && detail instanceof Detail.Scale(int digits, boolean varies, int whole, boolean _)
                ? new SqlType(base, dimensions, modifier, new Detail.Scale(digits, varies, whole, true))
                : this;
    }

    public List<Field> fields() {
        return detail instanceof Detail.Fields record ? record.fields() : List.of();
    }

    /** The DuckDB type that holds it. */
    public String engineName() {
        String scalar = switch (base.storedAs()) {
            case BOOL -> "BOOLEAN";
            case INT2 -> "SMALLINT";
            case INT4 -> "INTEGER";
            case INT8, OID -> "BIGINT";
            case FLOAT4 -> "FLOAT";
            case FLOAT8 -> "DOUBLE";
            case NUMERIC -> isPacked() ? "BLOB" : "DECIMAL(" + precision() + "," + scale() + ")";
            case BYTEA -> "BLOB";
            case TEXT, VARCHAR, BPCHAR, CHAR, NAME, UNKNOWN -> "VARCHAR";
            case JSON, JSONB -> "JSON";
            case VARBIT -> "BIT";
            case RECORD -> "STRUCT(" + Sql.list(fields(), Field::definition).text() + ")";
            default -> isHeldAsText() ? "VARCHAR" : base.name();
        };
        return scalar + "[]".repeat(dimensions + (base.isVector() ? 1 : 0));
    }

    @Override
    public Sql sql() {
        return Sql.verbatim(engineName());
    }

    private int precision() {
        return modifier == PgType.NO_MODIFIER ? MAX_DIGITS : Math.min((modifier - 4) >> 16, MAX_DIGITS);
    }
}
