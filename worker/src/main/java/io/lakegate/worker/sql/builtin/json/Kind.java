package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.JsonValue;
import java.util.Locale;

/** The types of JSON, in the order in which jsonb sorts them. */
enum Kind {
    NULL,
    STRING,
    NUMBER,
    BOOLEAN,
    ARRAY,
    OBJECT;

    private final String word = name().toLowerCase(Locale.ROOT);

    static Kind startingWith(char first) {
        return switch (first) {
            case 'n' -> NULL;
            case '"' -> STRING;
            case 't', 'f' -> BOOLEAN;
            case '[' -> ARRAY;
            case '{' -> OBJECT;
            default -> NUMBER;
        };
    }

    static Kind of(JsonValue value) {
        return switch (value) {
            case JsonValue.Null _ -> NULL;
            case JsonValue.Text _ -> STRING;
            case JsonValue.Literal literal -> startingWith(literal.text().charAt(0));
            case JsonValue.Elements _ -> ARRAY;
            case JsonValue.Members _ -> OBJECT;
        };
    }

    @SuppressWarnings("EnumOrdinal")
    int rank() {
        return ordinal();
    }

    boolean isScalar() {
        return this != ARRAY && this != OBJECT;
    }

    String word() {
        return word;
    }
}
