package io.lakegate.worker.errors;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Symptom;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.remedy.RoundedFilters;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.rules.Raise;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives DuckDB's errors PostgreSQL's SQLSTATEs, and its wording where clients know it.
 *
 * <p>The error's type decides first. DuckDB has no finer code, so within a type the start of its own message does.
 */
public final class EngineErrors {
    /** The wording may use the pattern's groups. If it is empty, DuckDB's message stays. */
    private record Rule(Pattern start, SqlState state, String wording) {
        Rule saying(String words) {
            return new Rule(start, state, words);
        }
    }

    private static final List<Rule> CATALOG_RULES = List.of(
            rule("Table with name (.*?) does not exist at ([^!\\n]*)!", SqlState.UNDEFINED_TABLE)
                    .saying("relation \"$1\" does not exist at $2"),
            missing("relation", SqlState.UNDEFINED_TABLE, "Table with name \"(.*?)\" does not exist because"),
            missing("relation", SqlState.UNDEFINED_TABLE, "(?:Table|View) with name (.*?) does not exist"),
            rule("[\\w ]*(?:Function|Macro) with name (.*?) does not exist", SqlState.UNDEFINED_FUNCTION)
                    .saying("function $1 does not exist"),
            missing("type", SqlState.UNDEFINED_OBJECT, "Type with name (.*?) does not exist"),
            missing("schema", SqlState.INVALID_SCHEMA_NAME, "Schema with name (.*?) does not exist"),
            rule("(?:Table|View) with name \"(.*?)\" already exists", SqlState.DUPLICATE_TABLE)
                    .saying("relation \"$1\" already exists"),
            rule("Schema with name \"(.*?)\" already exists", SqlState.DUPLICATE_SCHEMA)
                    .saying("schema \"$1\" already exists"),
            rule("Column with name (.*?) already exists", SqlState.DUPLICATE_COLUMN)
                    .saying("column \"$1\" already exists"),
            rule("Existing object (.*?) is of type \\w+, trying", SqlState.WRONG_OBJECT_TYPE),
            rule("Cannot drop .* because there are entries that depend", SqlState.DEPENDENT_OBJECTS_STILL_EXIST),
            rule("Cannot SET NOT NULL on column (.*?) - the column has NULL", SqlState.NOT_NULL_VIOLATION)
                    .saying("column \"$1\" contains null values"),
            rule("Cannot SET NOT NULL on table", SqlState.FEATURE_NOT_SUPPORTED)
                    .saying(
                            "SET NOT NULL is supported only for a column with committed values and no uncommitted changes"),
            rule("Cannot change type of column", SqlState.FEATURE_NOT_SUPPORTED),
            rule(".*already exists", SqlState.DUPLICATE_OBJECT));

    private static final List<Rule> BINDER_RULES = List.of(
            missing("column", SqlState.UNDEFINED_COLUMN, "Referenced column \"(.*?)\" (?:was )?not found"),
            missing(
                    "column",
                    SqlState.UNDEFINED_COLUMN,
                    "(?:Table|Values list) \".*?\" does not have a column (?:named|with name) \"(.*?)\""),
            missing("column", SqlState.UNDEFINED_COLUMN, "Referenced update column (.*?) not found"),
            rule("Referenced table \"(.*?)\" not found", SqlState.UNDEFINED_TABLE)
                    .saying("missing FROM-clause entry for table \"$1\""),
            missing("schema", SqlState.INVALID_SCHEMA_NAME, "Schema \"(.*?)\" not found"),
            rule("Catalog \".*?\" does not exist", SqlState.INVALID_CATALOG_NAME),
            rule("Ambiguous reference to column name \"(.*?)\"", SqlState.AMBIGUOUS_COLUMN)
                    .saying("column reference \"$1\" is ambiguous"),
            rule("No function matches|Cannot compare values", SqlState.UNDEFINED_FUNCTION),
            rule("column \"?(.*?)\"? must appear in the GROUP BY", SqlState.GROUPING_ERROR)
                    .saying("column \"$1\" must appear in the GROUP BY clause or be used in an aggregate function"),
            rule("([\\w ]+?)(?: clause)? cannot contain aggregates", SqlState.GROUPING_ERROR)
                    .saying("aggregate functions are not allowed in $1"),
            rule("DEFAULT value cannot contain subqueries", SqlState.FEATURE_NOT_SUPPORTED)
                    .saying("cannot use subquery in DEFAULT expression"),
            rule("Can only (?:update|delete from) base table|Can only merge into base", SqlState.FEATURE_NOT_SUPPORTED)
                    .saying("changing rows through a view is not supported"),
            rule("Could not choose a best candidate", SqlState.AMBIGUOUS_FUNCTION),
            rule("aggregate function calls cannot", SqlState.GROUPING_ERROR),
            rule("table .* columns but \\d+ values|Column name/value mismatch", SqlState.SYNTAX_ERROR),
            rule("Set operations can only|VALUES lists must", SqlState.SYNTAX_ERROR),
            rule("(?:ORDER|GROUP BY) term out of range", SqlState.INVALID_COLUMN_REFERENCE),
            rule("Cannot mix values of type|Cannot combine types", SqlState.DATATYPE_MISMATCH));

    private static final List<Rule> PARSER_RULES = List.of(
            rule(".* not (?:yet )?supported", SqlState.FEATURE_NOT_SUPPORTED),
            rule("Max expression depth|memory exhausted", SqlState.STATEMENT_TOO_COMPLEX));

    private static final List<Rule> CONVERSION_RULES = List.of(
            rule("(?:date|time|timestamp) field value out of range", SqlState.DATETIME_FIELD_OVERFLOW),
            rule(
                    "(?:Date|Timestamp) out of range|Date and time not in timestamp range",
                    SqlState.DATETIME_FIELD_OVERFLOW),
            rule("invalid (?:date|time|timestamp) field format", SqlState.INVALID_DATETIME_FORMAT),
            rule("Could not convert string .* to INTERVAL$", SqlState.INVALID_DATETIME_FORMAT),
            rule("Type \\w+ with value|Could not cast value|Casting value", SqlState.NUMERIC_VALUE_OUT_OF_RANGE),
            rule("Failed to cast decimal|Overflow", SqlState.NUMERIC_VALUE_OUT_OF_RANGE),
            rule("Unimplemented type for cast", SqlState.CANNOT_COERCE));

    private static final List<Rule> CONSTRAINT_RULES = List.of(
            rule("NOT NULL constraint failed: (.*)\\.(.*)", SqlState.NOT_NULL_VIOLATION)
                    .saying("null value in column \"$2\" of relation \"$1\" violates not-null constraint"),
            rule("PRIMARY KEY or UNIQUE|Duplicate key", SqlState.UNIQUE_VIOLATION),
            rule("CHECK constraint", SqlState.CHECK_VIOLATION),
            rule("Violates foreign key", SqlState.FOREIGN_KEY_VIOLATION));

    private static final List<Rule> INVALID_INPUT_RULES = List.of(
            rule("More than one row returned by a subquery", SqlState.CARDINALITY_VIOLATION)
                    .saying("more than one row returned by a subquery used as an expression"),
            rule("Failed to convert DuckDB type to DuckLake - unsupported type (.*)", SqlState.FEATURE_NOT_SUPPORTED)
                    .saying("a lake cannot store the type $1"),
            rule("Malformed JSON", SqlState.INVALID_TEXT_REPRESENTATION));

    private static final List<Rule> TRANSACTION_RULES = List.of(
            rule(
                            "(?s)Failed to commit.*?(Transaction conflict - [^\\n]*|Exceeded the maximum retry count of \\d+)",
                            SqlState.SERIALIZATION_FAILURE)
                    .saying("could not serialize access: $1"),
            rule("(?s)Failed to commit.*database is locked", SqlState.SERIALIZATION_FAILURE)
                    .saying("could not serialize access: another transaction has written to the SQLite catalog"),
            rule("Failed to commit", SqlState.SYSTEM_ERROR));

    /** The classes of SQLSTATE for cardinality, data and integrity. */
    private static final List<String> ROW_CLASSES = List.of("21", "22", "23");

    private EngineErrors() {}

    private static Rule rule(String start, SqlState state) {
        return new Rule(Pattern.compile(start), state, "");
    }

    private static Rule missing(String kind, SqlState state, String start) {
        return rule(start, state).saying(kind + " \"$1\" does not exist");
    }

    private static List<Rule> rulesOf(ErrorKind kind) {
        return switch (kind) {
            case CATALOG -> CATALOG_RULES;
            case BINDER -> BINDER_RULES;
            case SERIALIZATION ->
                List.of(rule("Cannot copy BoundSubqueryExpression", SqlState.FEATURE_NOT_SUPPORTED)
                        .saying("a subquery is not supported here: compute it in FROM or WITH"));
            case PARSER -> PARSER_RULES;
            case CONVERSION -> CONVERSION_RULES;
            case OUT_OF_RANGE -> List.of(rule("(?:Date|Timestamp) out of range", SqlState.DATETIME_FIELD_OVERFLOW));
            case DIVIDE_BY_ZERO -> List.of(rule("", SqlState.DIVISION_BY_ZERO).saying("division by zero"));
            case CONSTRAINT -> CONSTRAINT_RULES;
            case INVALID_INPUT -> INVALID_INPUT_RULES;
            case INTERNAL ->
                List.of(rule("(?s)Calling GetValueInternal on a value that is NULL.*", SqlState.NULL_VALUE_NOT_ALLOWED)
                        .saying("a snapshot, or an argument of a table function, cannot be NULL"));
            case NOT_IMPLEMENTED ->
                List.of(rule("We cannot add a column with a non-literal default", SqlState.FEATURE_NOT_SUPPORTED)
                        .saying("ALTER TABLE with a default that is not a constant is not supported"));
            case TRANSACTION_CONTEXT -> TRANSACTION_RULES;
            case INTERRUPT ->
                List.of(rule("", SqlState.QUERY_CANCELED).saying("canceling statement due to user request"));
            default -> List.of();
        };
    }

    /** Whether the worker's memory or spill space was used up. Nothing has then been committed. */
    public static boolean isShortage(RuntimeException error) {
        return (error instanceof EngineException raw ? translate(raw) : error) instanceof SqlException told
                && (told.state() == SqlState.OUT_OF_MEMORY || told.state() == SqlState.CONFIGURATION_LIMIT_EXCEEDED);
    }

    /** For a statement of our own, in which no position would mean anything to the client. */
    public static SqlException translate(EngineException error) {
        Optional<SqlException> raised = Raise.decode(error.getMessage())
                .or(() -> EngineWording.of(error))
                .or(() -> Outages.of(error))
                .or(() -> RoundedFilters.explain(error))
                .or(() -> error.wordsOf(Symptom.NO_SNAPSHOT).map(Snapshots::missing));
        if (raised.isPresent()) {
            return raised.get();
        }
        if (error.has(Symptom.NO_COLUMN_MAPPING)) {
            return inDuckDbWords(SqlState.DATA_CORRUPTED, error)
                    .withHint("The catalog has lost the column mapping of a data file."
                            + " Run \"lakegate doctor\" for this tenant: it names the table and the remedy.");
        }
        for (Rule rule : rulesOf(error.kind())) {
            Matcher start = rule.start().matcher(error.getMessage());
            if (start.lookingAt()) {
                if (rule.wording().isEmpty()) {
                    return inDuckDbWords(rule.state(), error);
                }
                StringBuilder message = new StringBuilder();
                start.appendReplacement(message, rule.wording());
                return new SqlException(rule.state(), message.toString(), error);
            }
        }
        return inDuckDbWords(stateOf(error.kind()), error);
    }

    /** For an error that no rule matches. */
    private static SqlState stateOf(ErrorKind kind) {
        return switch (kind) {
            case CATALOG -> SqlState.UNDEFINED_OBJECT;
            case BINDER -> SqlState.SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION;
            case PARSER, SYNTAX -> SqlState.SYNTAX_ERROR;
            case CONVERSION -> SqlState.INVALID_TEXT_REPRESENTATION;
            case OUT_OF_RANGE, DECIMAL -> SqlState.NUMERIC_VALUE_OUT_OF_RANGE;
            case MISMATCH_TYPE, INVALID_TYPE -> SqlState.DATATYPE_MISMATCH;
            case CONSTRAINT -> SqlState.INTEGRITY_CONSTRAINT_VIOLATION;
            case INVALID_INPUT -> SqlState.INVALID_PARAMETER_VALUE;
            case TRANSACTION_CONTEXT -> SqlState.INVALID_TRANSACTION_STATE;
            case DEPENDENCY -> SqlState.DEPENDENT_OBJECTS_STILL_EXIST;
            case NOT_IMPLEMENTED, MISSING_EXTENSION, EXTENSION_AUTOLOADING -> SqlState.FEATURE_NOT_SUPPORTED;
            case PERMISSION -> SqlState.INSUFFICIENT_PRIVILEGE;
            case OUT_OF_MEMORY -> SqlState.OUT_OF_MEMORY;
            case IO, HTTP, CONNECTION -> SqlState.IO_ERROR;
            case FATAL, INTERNAL, INVALID, SERIALIZATION, UNKNOWN, OTHER, DIVIDE_BY_ZERO, INTERRUPT ->
                SqlState.INTERNAL_ERROR;
        };
    }

    /** The error as the client would get it. It must be an SqlException or an EngineException. */
    public static SqlException asSqlException(RuntimeException error) {
        return error instanceof EngineException raw ? translate(raw) : (SqlException) error;
    }

    /** Returns the failure as the client would get it, if one row of many may be its cause. Otherwise throws that. */
    public static SqlException requireRowError(RuntimeException failure) {
        SqlException error = asSqlException(failure);
        if (!ROW_CLASSES.contains(error.state().code().substring(0, 2))) {
            throw error;
        }
        return error;
    }

    /** Runs work of our own, and translates an error of DuckDB's. */
    public static <T> T translating(Supplier<T> work) {
        try {
            return work.get();
        } catch (EngineException e) {
            throw translate(e);
        }
    }

    public static SqlException translate(EngineException error, MappedSql sql) {
        SqlException translated = translate(error);
        error.fact("position")
                .map(position -> index(sql.text(), Integer.parseInt(position), error))
                .ifPresent(index -> sql.origin(index).ifPresent(origin -> translated.at(sql.clientText(), origin)));
        return translated;
    }

    public static boolean isWriteRefusal(EngineException error) {
        return error.has(Symptom.READ_ONLY_TRANSACTION) || error.has(Symptom.READ_ONLY_LAKE);
    }

    private static SqlException inDuckDbWords(SqlState state, EngineException error) {
        String[] lines = EngineWording.plain(error.getMessage()).strip().split("\n", 2);
        SqlException translated = new SqlException(state, lines[0], error);
        return lines.length == 1 ? translated : translated.withDetail(lines[1].strip());
    }

    /** DuckDB's parser counts characters, and its binder counts bytes. */
    private static int index(String text, int position, EngineException error) {
        if (error.is(ErrorKind.PARSER)) {
            return text.offsetByCodePoints(0, Math.min(position, text.codePointCount(0, text.length())));
        }
        byte[] bytes = text.getBytes(UTF_8);
        return new String(bytes, 0, Math.min(position, bytes.length), UTF_8).length();
    }
}
