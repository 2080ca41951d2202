package io.lakegate.worker.engine;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** An error from DuckDB, classified by its {@link ErrorKind} and its {@link Symptom}s. */
public final class EngineException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final JsonFactory JSON = new JsonFactory();
    private static final String TYPE_END = " Error: ";

    private final String type;
    private final ErrorKind kind;
    private final String message;
    private final transient Map<String, String> facts;

    private EngineException(String type, String message, Map<String, String> facts) {
        super(message);
        this.type = type;
        this.kind = ErrorKind.named(type);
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

    /**
     * For a statement that is no ROLLBACK. If memory runs out as DuckLake begins its transaction in the catalog, the error
     * from rolling that back hides the first one.
     */
    static EngineException ofStatement(String report) {
        EngineException error = of(report);
        return error.is(ErrorKind.TRANSACTION_CONTEXT) && error.message.startsWith("cannot rollback - no transaction")
                ? new EngineException(
                        "Out of Memory",
                        "failed to allocate data of size unknown, for the catalog's transaction",
                        Map.of())
                : error;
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

    public ErrorKind kind() {
        return kind;
    }

    public boolean is(ErrorKind... anyOf) {
        return List.of(anyOf).contains(kind);
    }

    /** For a handler that expects only these kinds. */
    public void rethrowUnless(ErrorKind... anyOf) {
        if (!is(anyOf)) {
            throw this;
        }
    }

    public boolean has(Symptom symptom) {
        return wordsOf(symptom).isPresent();
    }

    /** The part of the message that shows the symptom. */
    public Optional<String> wordsOf(Symptom symptom) {
        return symptom.wordsIn(kind, message);
    }

    /** Whether SQL of our own has failed on purpose, in a way that puts this marker in the message. */
    public boolean hasMarker(String marker) {
        return message.contains(marker);
    }

    /** Whether the message may tell of the disk, the memory or the catalog, and not just quote a user's value. */
    public boolean mayBeOutage() {
        return switch (kind) {
            // A commit's error has lost its first type.
            case IO, INVALID, UNKNOWN, TRANSACTION_CONTEXT, FATAL, CONNECTION -> true;
            default -> has(Symptom.CATALOG_QUERY_FAILED);
        };
    }

    /** What DuckDB puts before the message, such as "Binder Error". It quotes no value. */
    public String heading() {
        return type + " Error";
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
