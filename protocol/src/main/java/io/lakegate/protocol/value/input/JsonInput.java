package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;

/** Reads json and jsonb. */
public final class JsonInput {
    private static final int MAX_DEPTH = 1000;
    // A number such as 1e100000 grows when jsonb spells it out.
    private static final int MAX_JSONB_LENGTH = 64 << 20;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonInput() {}

    /** Returns the same text, if it is one JSON value. */
    public static String checked(String text) {
        return NormalJsonb.is(text)
                ? text
                : read(text, parser -> {
                    parser.skipChildren();
                    return text;
                });
    }

    /** Reads by jsonb's rules, which also refuse escapes that make no character of a text value. */
    public static JsonValue parse(String text) {
        return text.indexOf('\\') < 0 && NormalJsonb.is(text)
                ? new NormalJsonb(text).read()
                : read(text, JsonInput::value);
    }

    /** The text that jsonb keeps for this document. */
    public static String normalised(String text) {
        return NormalJsonb.is(text) ? text : parse(text).toJsonb();
    }

    private static <T> T read(String text, Function<JsonParser, T> reader) {
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), text)) {
            if (parser.nextToken() == null) {
                throw invalid("The input string ended unexpectedly.");
            }
            T result = reader.apply(parser);
            if (parser.nextToken() != null) {
                throw invalid("Expected end of input, but found \"%s\".".formatted(parser.getString()));
            }
            return result;
        } catch (StreamConstraintsException e) {
            throw new SqlException(
                    SqlState.STATEMENT_TOO_COMPLEX, "JSON is nested more than %d levels deep".formatted(MAX_DEPTH), e);
        } catch (JacksonException e) {
            // Jackson's own message advises on its settings, which a client cannot change.
            long read =
                    e.getLocation() == null ? text.length() : e.getLocation().getCharOffset();
            throw invalid(
                    read >= text.length()
                            ? "The input string ended unexpectedly, or with an invalid token."
                            : "The input is invalid near character %d.".formatted(read + 1));
        }
    }

    private static JsonValue value(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_ARRAY -> {
                List<JsonValue> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(value(parser));
                }
                yield new JsonValue.Elements(elements);
            }
            case START_OBJECT -> {
                Map<String, JsonValue> members = new LinkedHashMap<>();
                while (parser.nextToken() != JsonToken.END_OBJECT) {
                    String key = characters(parser.currentName());
                    parser.nextToken();
                    members.put(key, value(parser));
                }
                yield new JsonValue.Members(members);
            }
            case VALUE_STRING -> new JsonValue.Text(characters(parser.getString()));
            case VALUE_NULL -> new JsonValue.Null();
            default -> new JsonValue.Literal(parser.getString());
        };
    }

    private static String characters(String text) {
        if (text.indexOf(0) >= 0) {
            throw new SqlException(SqlState.UNTRANSLATABLE_CHARACTER, "unsupported Unicode escape sequence")
                    .withDetail("\\u0000 cannot be converted to text.");
        }
        for (int at = 0; at < text.length(); at++) {
            if (Character.isSurrogate(text.charAt(at)) && Character.isBmpCodePoint(text.codePointAt(at++))) {
                throw invalid("Unicode low surrogate must follow a high surrogate.");
            }
        }
        return text;
    }

    /** Refuses the text of a jsonb value that is too long. */
    public static void checkLength(int length) {
        if (length > MAX_JSONB_LENGTH) {
            throw new SqlException(
                    SqlState.PROGRAM_LIMIT_EXCEEDED,
                    "jsonb value is longer than %d characters".formatted(MAX_JSONB_LENGTH));
        }
    }

    private static SqlException invalid(String detail) {
        return new SqlException(SqlState.INVALID_TEXT_REPRESENTATION, "invalid input syntax for type json")
                .withDetail(detail);
    }
}
