package io.lakegate.worker.errors;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL's words for the errors in which DuckDB names its own types, or the translator's columns. */
final class EngineWording {
    private static final Pattern SOURCE_COLUMN = Pattern.compile(" when casting from source column .*");
    private static final Pattern OVERFLOW = Pattern.compile("Overflow in \\w+ of (INT\\d+|DECIMAL)"
            + "|(?:Type|Failed to cast|Casting value|Could not cast value) .* (?:type|to) (INT\\d+|DECIMAL|FLOAT)");
    private static final Pattern UNREADABLE = Pattern.compile("(?s)Could not convert string ['\"](.*)['\"] to (\\w+)");
    private static final Pattern NO_CAST = Pattern.compile("Unimplemented type for cast \\((.*) -> (.*)\\)");

    /** DuckDB names a type by its width in bits when it computes, and by its SQL name when it binds. */
    private static final Map<String, String> TYPES = Map.of(
            "INT16", "smallint",
            "INT32", "integer",
            "INT64", "bigint",
            "DECIMAL", "numeric",
            "FLOAT", "real",
            "DOUBLE", "double precision",
            "BOOL", "boolean",
            "VARCHAR", "text",
            "BLOB", "bytea");

    private EngineWording() {}

    static Optional<SqlException> of(EngineException error) {
        if (error.is(ErrorKind.INVALID_INPUT) && error.getMessage().startsWith("Cannot subtract infinite timestamps")) {
            return Optional.of(
                    new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "cannot subtract infinite timestamps", error));
        }
        if (!error.is(ErrorKind.CONVERSION, ErrorKind.OUT_OF_RANGE)) {
            return Optional.empty();
        }
        String text = plain(error.getMessage());
        Matcher overflow = OVERFLOW.matcher(text);
        if (overflow.lookingAt()) {
            String type = TYPES.getOrDefault(overflow.group(overflow.group(1) == null ? 2 : 1), "integer");
            String message = type.equals("numeric") ? "numeric field overflow" : type + " out of range";
            SqlException worded = new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, message, error);
            String hint = "Cast an operand to numeric(38,s), which has the most digits.";
            return Optional.of(type.equals("numeric") && overflow.group(1) != null ? worded.withHint(hint) : worded);
        }
        Matcher unreadable = UNREADABLE.matcher(text);
        // A numeric parameter reaches its column as text.
        if (unreadable.lookingAt()
                && unreadable.group(2).equals("DECIMAL")
                && unreadable.group(1).matches("-?\\d+(\\.\\d+)?")) {
            return Optional.of(new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "numeric field overflow", error));
        }
        if (unreadable.lookingAt() && TYPES.containsKey(unreadable.group(2))) {
            return Optional.of(new SqlException(
                    SqlState.INVALID_TEXT_REPRESENTATION,
                    "invalid input syntax for type %s: \"%s\""
                            .formatted(type(unreadable.group(2)), unreadable.group(1)),
                    error));
        }
        Matcher noCast = NO_CAST.matcher(text);
        return noCast.lookingAt()
                ? Optional.of(new SqlException(
                        SqlState.CANNOT_COERCE,
                        "cannot cast type %s to %s".formatted(type(noCast.group(1)), type(noCast.group(2))),
                        error))
                : Optional.empty();
    }

    /** The column that DuckDB names is often one of the rewritten statement. */
    static String plain(String message) {
        return SOURCE_COLUMN.matcher(message).replaceFirst("");
    }

    private static String type(String name) {
        return TYPES.getOrDefault(name, name.toLowerCase(Locale.ROOT));
    }
}
