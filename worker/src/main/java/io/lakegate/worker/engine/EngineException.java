package io.lakegate.worker.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** An error from DuckDB. Its type comes from the engine, never from text that a user could have written. */
public final class EngineException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final JsonFactory JSON = new JsonFactory();
    private static final String TYPE_END = " Error: ";
    private static final Pattern NO_ROOM = Pattern.compile("(?:failed to allocate data|could not allocate block"
            + "|failed to pin block|failed to offload data block) of size");

    private final String type;
    private final String message;
    private final transient Map<String, String> facts;

    private EngineException(String type, String message, Map<String, String> facts) {
        super(message);
        this.type = type;
        this.message = message;
        this.facts = facts;
    }

    /** Reads DuckDB's report: a JSON object where errors_as_json applies, and otherwise "Type Error: message". */
    public static EngineException of(String report) {
        EngineException error = read(report);
        Invalidation.follow(error, false);
        return error;
    }

    private static EngineException read(String report) {
        int end = report.indexOf(TYPE_END);
        boolean prefixed = end >= 0 && !report.startsWith("{");
        String body = prefixed ? report.substring(end + TYPE_END.length()) : report;
        String prefix = prefixed ? report.substring(0, end) : "Unknown";
        Map<String, String> facts = body.startsWith("{") ? fieldsOf(body) : Map.of();
        String type = facts.get("exception_type");
        // An error from the parser has both: the prefix, and then the object.
        return type != null && (!prefixed || type.equals(prefix))
                ? new EngineException(type, facts.getOrDefault("exception_message", ""), facts)
                : new EngineException(prefix, body, Map.of());
    }

    /** For a failure of ours after which nothing can be said of DuckDB's state. */
    public static EngineException fatal(String message) {
        return new EngineException("FATAL", message, Map.of());
    }

    static EngineException interrupted() {
        return new EngineException("INTERRUPT", "Interrupted!", Map.of());
    }

    private static Map<String, String> fieldsOf(String json) {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json)) {
            parser.nextToken();
            while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
                fields.put(parser.currentName(), parser.nextStringValue());
            }
            return fields;
        } catch (JacksonException e) {
            return Map.of();
        }
    }

    /** DuckDB's name for the kind of error, such as Binder, Catalog or Out of Range. */
    public String type() {
        return type;
    }

    /** Whether memory or spill space ran out. DuckLake passes on such an error's message, but not its type. */
    public static boolean tellsOfShortage(String message) {
        return NO_ROOM.matcher(message).find();
    }

    boolean isOutOfMemory() {
        return type.equals("Out of Memory");
    }

    @Override
    public String getMessage() {
        return message;
    }

    /** One of the facts that some errors carry, such as error_subtype, name or position. */
    public Optional<String> fact(String name) {
        return Optional.ofNullable(facts.get(name));
    }
}
