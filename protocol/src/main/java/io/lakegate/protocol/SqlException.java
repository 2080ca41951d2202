package io.lakegate.protocol;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A failure that a client is told about, with the fields of PostgreSQL's ErrorResponse. */
public final class SqlException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The optional fields, with their letters on the wire. */
    public enum Field {
        DETAIL('D'),
        HINT('H'),
        POSITION('P'),
        CONTEXT('W'),
        SCHEMA('s'),
        TABLE('t'),
        COLUMN('c'),
        CONSTRAINT('n'),
        ROUTINE('R');

        private final char letter;

        Field(char letter) {
            this.letter = letter;
        }

        public char letter() {
            return letter;
        }
    }

    private final SqlState state;
    private final String message;
    private final EnumMap<Field, String> fields = new EnumMap<>(Field.class);

    public SqlException(SqlState state, String message) {
        this(state, message, null);
    }

    public SqlException(SqlState state, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.state = state;
        this.message = message;
    }

    public SqlState state() {
        return state;
    }

    @Override
    public String getMessage() {
        return message;
    }

    public Map<Field, String> fields() {
        return Collections.unmodifiableMap(fields);
    }

    public SqlException with(Field field, String value) {
        fields.put(field, value);
        return this;
    }

    public SqlException without(Field field) {
        fields.remove(field);
        return this;
    }

    public SqlException withDetail(String detail) {
        return with(Field.DETAIL, detail);
    }

    public SqlException withHint(String hint) {
        return with(Field.HINT, hint);
    }

    /** Points at the character with this index in the client's text. PostgreSQL counts code points, from one. */
    public SqlException at(String text, int index) {
        return with(Field.POSITION, Integer.toString(text.codePointCount(0, Math.min(index, text.length())) + 1));
    }

    public static SqlException unsupported(String what) {
        return new SqlException(SqlState.FEATURE_NOT_SUPPORTED, what + " is not supported");
    }

    public static SqlException invalidParameter(String message) {
        return new SqlException(SqlState.INVALID_PARAMETER_VALUE, message);
    }

    /** @param kind of object, such as "schema" */
    public static SqlException missing(SqlState state, String kind, String name) {
        return new SqlException(state, "%s \"%s\" does not exist".formatted(kind, name));
    }

    /** For a statement that asked for more of Java's heap than there is. */
    public static SqlException outOfMemory(OutOfMemoryError cause) {
        return new SqlException(SqlState.OUT_OF_MEMORY, "out of memory", cause)
                .withDetail("A value or a message does not fit in the worker's Java heap.");
    }
}
