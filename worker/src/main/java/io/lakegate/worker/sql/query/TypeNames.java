package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.builtin.system.TypeText;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.TypeName;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;

/** The type that a written name means. */
public final class TypeNames {
    private static final int LONGEST_STRING = 10_485_760;
    private static final int MAX_PRECISION = 6;

    private TypeNames() {}

    /** Empty if it is not one of PostgreSQL's, and so perhaps DuckDB's. */
    public static Optional<SqlType> resolve(TypeName parsed) {
        String name = parsed.name();
        Optional<SqlType> type = parsed.simple() ? SqlType.named(name) : Optional.empty();
        if (type.isEmpty() && parsed.simple() && Conversions.isBuiltIn(name)) {
            throw SqlException.unsupported("type %s".formatted(name));
        }
        return type.map(found -> found.withModifier(modifier(found, parsed))
                .withDimensions(Math.max(found.dimensions(), parsed.dimensions())));
    }

    /** The enum type or domain of that name. */
    public static Optional<Relation> own(Context context, TypeName parsed) {
        if (!parsed.simple() || !parsed.modifiers().isEmpty() || Conversions.isBuiltIn(parsed.name())) {
            return Optional.empty();
        }
        TokenCursor in = new TokenCursor(context.source());
        in.moveTo(parsed.span().from());
        Optional<Relation> found =
                in.peek().isName() ? context.environment().catalog().type(in.qualifiedName()) : Optional.empty();
        if (parsed.dimensions() > 0
                && found.filter(type -> type.userType().domain()).isPresent()) {
            throw context.error(SqlState.FEATURE_NOT_SUPPORTED, "an array of a domain is not supported", parsed.at());
        }
        return found;
    }

    /** With the lake's own types. A domain stands for its base. */
    public static Optional<SqlType> resolve(Context context, TypeName parsed) {
        Optional<SqlType> builtIn = context.at(parsed.at(), () -> resolve(parsed));
        return builtIn.or(() -> own(context, parsed)
                .map(type -> type.userType().domain()
                        ? type.columns().getFirst().type()
                        : type.asEnum().withDimensions(parsed.dimensions())));
    }

    /** The domain of that name. */
    public static Optional<Relation> domain(Context context, TypeName parsed) {
        return own(context, parsed).filter(type -> type.userType().domain());
    }

    private static int modifier(SqlType type, TypeName parsed) {
        List<Integer> given = parsed.modifiers();
        if (given.isEmpty() && parsed.fields().isEmpty()) {
            return PgType.NO_MODIFIER;
        }
        return switch (type.base()) {
            case VARCHAR, BPCHAR ->
                within(given.getFirst(), 1, LONGEST_STRING, "length for type " + type.sqlName()) + 4;
            case BIT, VARBIT -> within(given.getFirst(), 1, LONGEST_STRING, "length for type bit");
            case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ -> precision(given);
            case INTERVAL -> TypeText.intervalModifier(parsed.fields(), given.isEmpty() ? -1 : precision(given));
            case NUMERIC -> {
                int precision = within(given.getFirst(), 1, 1000, "NUMERIC precision");
                int scale = given.size() > 1 ? given.get(1) : 0;
                if (scale < 0 || scale > Math.min(precision, SqlType.MAX_DIGITS)) {
                    throw SqlState.FEATURE_NOT_SUPPORTED.error(
                            "NUMERIC scale %d must be between 0 and the precision, and at most %d",
                            scale, SqlType.MAX_DIGITS);
                }
                yield PgType.numeric(precision, scale).modifier();
            }
            default -> throw SqlState.SYNTAX_ERROR.error("type modifier is not allowed for type \"%s\"", parsed.name());
        };
    }

    private static int precision(List<Integer> given) {
        return Math.min(within(given.getFirst(), 0, Integer.MAX_VALUE, "precision"), MAX_PRECISION);
    }

    private static int within(int value, int least, int most, String what) {
        if (value < least || value > most) {
            throw SqlException.invalidParameter("%s %d must be between %d and %d".formatted(what, value, least, most));
        }
        return value;
    }
}
