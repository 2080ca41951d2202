package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * A numeric as a program for one call of Java, which computes it on whole vectors with PostgreSQL's digits and scale.
 * The program is in postfix order: {@code a / 7.0} is {@code READ 7.0 DIVIDE}. Arithmetic on formulas joins their
 * programs, so no value is handed to DuckDB and back between two steps.
 *
 * @param operands what its steps read, in their order, each after a comma
 * @param packed the result as a value of {@link SqlType#PACKED}. For an array, that is all that counts
 */
public record Formula(Sql program, Sql operands, Sql packed, Role role) {
    /** The Java function that runs a program. The type that it is to return tells it the form of the result. */
    public static final String FUNCTION = "formula";

    /** How a formula stands to the SQL of its {@link Value}. */
    public enum Role {
        /** The SQL is DuckDB's own way to the same result. */
        EQUAL,
        /** The SQL is this formula's call. */
        SOURCE,
        /** The SQL is the same number, but as a decimal it has lost each value's own scale. */
        SCALED
    }

    /** Views in a lake hold these names, so none may change its meaning. A word that is no step is a constant. */
    public enum Step {
        /** The next operand: an integer, a decimal, a packed numeric, a numeric's text, or 15 digits of a double. */
        READ,
        /** Six digits of a double. */
        READ_REAL,
        /** The sum of a text of numerics with commas between them. */
        READ_SUM,
        NEGATE,
        ABS,
        SIGN,
        SCALE,
        TRIM,
        SQRT,
        /** The root with the scale of its operand. */
        DEVIATION,
        EXP,
        LN,
        /** The last step of a program that gives a key to compare by. */
        KEY,
        // Each of these is followed by a number of digits.
        ROUND,
        TRUNC,
        FLOOR,
        CEIL,
        /** Moves the point to the left. */
        SHIFT,
        /** The value with this scale, or NULL if a decimal of that scale cannot hold it. */
        EXACTLY,
        /** Takes a value with more digits before the point, or one that is not finite, to the least such value. */
        CLAMP,
        // These take two values.
        ADD,
        SUBTRACT,
        MULTIPLY,
        DIVIDE,
        /** A division whose zero has no digits after the point. */
        VARIANCE,
        QUOTIENT,
        REMAINDER,
        POWER,
        LOG,
        /** Rounds to as many digits as the second value says. */
        RESCALE,
        /** The same toward zero. */
        RESCALE_DOWN,
        // These two pass over a NULL, and of equal values give the first.
        GREATEST,
        LEAST;

        public boolean hasTwoOperands() {
            return compareTo(ADD) >= 0;
        }

        public boolean hasNumber() {
            return compareTo(ROUND) >= 0 && !hasTwoOperands();
        }

        public @Nullable RoundingMode rounding() {
            return switch (this) {
                case ROUND -> RoundingMode.HALF_UP;
                case TRUNC -> RoundingMode.DOWN;
                case FLOOR -> RoundingMode.FLOOR;
                case CEIL -> RoundingMode.CEILING;
                default -> null;
            };
        }
    }

    private static Formula of(Sql program, Sql operands) {
        return new Formula(program, operands, call("lakegate_blob", program, operands), Role.SOURCE);
    }

    private static Sql call(String function, Sql program, Sql operands) {
        return Sql.of("$1($2, '$3'$4)", Sql.word(function), Sql.literal(FUNCTION), program, operands);
    }

    public static Formula of(Step reading, Fragment operand) {
        return of(Sql.word(reading.name()), Sql.of(", $1", operand));
    }

    public static Formula reading(Fragment operand) {
        return of(Step.READ, operand);
    }

    /** Of SQL that is packed already. */
    public static Formula ofPacked(Sql packed) {
        return new Formula(Sql.word(Step.READ.name()), Sql.of(", $1", packed), packed, Role.SOURCE);
    }

    public static Formula constant(BigDecimal number) {
        return of(Sql.number(number), Sql.concat());
    }

    /** The formula of a numeric or an integer. */
    public static Formula of(Value value) {
        if (value.formula() != null) {
            return value.formula();
        }
        if (value.type().isPacked()) {
            return ofPacked(value.sql());
        }
        return switch (value.constant()) {
            case Datum.Numeric(BigDecimal number) when !value.needsText() -> constant(number);
            case Datum.Int(long number) -> constant(BigDecimal.valueOf(number));
            case null, default -> value.needsText() ? reading(value).then(Step.TRIM) : reading(value);
        };
    }

    public Formula then(Step step) {
        return of(Sql.of("$1 $2", program, Sql.word(step.name())), Sql.concat(operands));
    }

    public Formula then(Step step, int digits) {
        return of(Sql.of("$1 $2 $3", program, Sql.word(step.name()), Sql.number(digits)), Sql.concat(operands));
    }

    public Formula then(Step step, Formula second) {
        return of(
                Sql.of("$1 $2 $3", program, second.program, Sql.word(step.name())),
                Sql.concat(operands, second.operands));
    }

    public Formula as(Role other) {
        return new Formula(program, operands, packed, other);
    }

    /** As a value of this type. For a decimal, each result must have its scale. */
    public Value value(SqlType type) {
        Sql sql = type.isPacked()
                ? packed
                : call(JavaCall.decimalFunction(type.digits(), type.scale()), program, operands);
        return new Value(sql, type, as(Role.SOURCE), null);
    }

    public Sql text() {
        return call("lakegate_varchar", program, operands);
    }

    /** The nearest double. */
    public Sql real() {
        return call("lakegate_double", program, operands);
    }

    /** A struct of {@link JavaCall#NUMERIC_PARTS} integers that DuckDB can sum, the scale, and what is left as text. */
    public Sql parts() {
        return call(JavaCall.PARTS_FUNCTION, program, operands);
    }
}
