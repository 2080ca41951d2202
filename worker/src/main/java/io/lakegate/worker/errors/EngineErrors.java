package io.lakegate.worker.errors;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.remedy.RoundedFilters;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.rules.Raise;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives DuckDB's errors PostgreSQL's SQLSTATEs, and its wording where clients know it.
 *
 * <p>The error's type decides first. DuckDB has no finer code, so within a type the start of its own message does.
 */
public final class EngineErrors {
    /** The wording may use the pattern's groups. Without one, DuckDB's message stays. */
    private record Rule(
            String type,
            Pattern start,
            SqlState state,
            @Nullable String wording) {}

    private static final String NO_SNAPSHOT = "No snapshot found at ";

    private static final List<Rule> RULES = List.of(
            rule(
                    "Catalog",
                    "Table with name (.*?) does not exist at ([^!\\n]*)!",
                    SqlState.UNDEFINED_TABLE,
                    "relation \"$1\" does not exist at $2"),
            rule(
                    "Catalog",
                    "Table with name \"(.*?)\" does not exist because",
                    SqlState.UNDEFINED_TABLE,
                    "relation \"$1\" does not exist"),
            rule(
                    "Catalog",
                    "(?:Table|View) with name (.*?) does not exist",
                    SqlState.UNDEFINED_TABLE,
                    "relation \"$1\" does not exist"),
            rule(
                    "Catalog",
                    "[\\w ]*(?:Function|Macro) with name (.*?) does not exist",
                    SqlState.UNDEFINED_FUNCTION,
                    "function $1 does not exist"),
            rule(
                    "Catalog",
                    "Type with name (.*?) does not exist",
                    SqlState.UNDEFINED_OBJECT,
                    "type \"$1\" does not exist"),
            rule(
                    "Catalog",
                    "Schema with name (.*?) does not exist",
                    SqlState.INVALID_SCHEMA_NAME,
                    "schema \"$1\" does not exist"),
            rule(
                    "Catalog",
                    "(?:Table|View) with name \"(.*?)\" already exists",
                    SqlState.DUPLICATE_TABLE,
                    "relation \"$1\" already exists"),
            rule(
                    "Catalog",
                    "Schema with name \"(.*?)\" already exists",
                    SqlState.DUPLICATE_SCHEMA,
                    "schema \"$1\" already exists"),
            rule(
                    "Catalog",
                    "Column with name (.*?) already exists",
                    SqlState.DUPLICATE_COLUMN,
                    "column \"$1\" already exists"),
            rule("Catalog", "Existing object (.*?) is of type \\w+, trying", SqlState.WRONG_OBJECT_TYPE),
            rule(
                    "Catalog",
                    "Cannot drop .* because there are entries that depend",
                    SqlState.DEPENDENT_OBJECTS_STILL_EXIST),
            rule(
                    "Catalog",
                    "Cannot SET NOT NULL on column (.*?) - the column has NULL",
                    SqlState.NOT_NULL_VIOLATION,
                    "column \"$1\" contains null values"),
            rule(
                    "Catalog",
                    "Cannot SET NOT NULL on table",
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "SET NOT NULL is supported only for a column with committed values and no uncommitted changes"),
            rule("Catalog", "Cannot change type of column", SqlState.FEATURE_NOT_SUPPORTED),
            rule("Catalog", ".*already exists", SqlState.DUPLICATE_OBJECT),
            rule("Catalog", "", SqlState.UNDEFINED_OBJECT),
            rule(
                    "Binder",
                    "Referenced column \"(.*?)\" (?:was )?not found",
                    SqlState.UNDEFINED_COLUMN,
                    "column \"$1\" does not exist"),
            rule(
                    "Binder",
                    "(?:Table|Values list) \".*?\" does not have a column (?:named|with name) \"(.*?)\"",
                    SqlState.UNDEFINED_COLUMN,
                    "column \"$1\" does not exist"),
            rule(
                    "Binder",
                    "Referenced update column (.*?) not found",
                    SqlState.UNDEFINED_COLUMN,
                    "column \"$1\" does not exist"),
            rule(
                    "Binder",
                    "Referenced table \"(.*?)\" not found",
                    SqlState.UNDEFINED_TABLE,
                    "missing FROM-clause entry for table \"$1\""),
            rule("Binder", "Schema \"(.*?)\" not found", SqlState.INVALID_SCHEMA_NAME, "schema \"$1\" does not exist"),
            rule("Binder", "Catalog \".*?\" does not exist", SqlState.INVALID_CATALOG_NAME),
            rule(
                    "Binder",
                    "Ambiguous reference to column name \"(.*?)\"",
                    SqlState.AMBIGUOUS_COLUMN,
                    "column reference \"$1\" is ambiguous"),
            rule("Binder", "No function matches|Cannot compare values", SqlState.UNDEFINED_FUNCTION),
            rule(
                    "Binder",
                    "column \"?(.*?)\"? must appear in the GROUP BY",
                    SqlState.GROUPING_ERROR,
                    "column \"$1\" must appear in the GROUP BY clause or be used in an aggregate function"),
            rule(
                    "Binder",
                    "([\\w ]+?)(?: clause)? cannot contain aggregates",
                    SqlState.GROUPING_ERROR,
                    "aggregate functions are not allowed in $1"),
            rule(
                    "Binder",
                    "DEFAULT value cannot contain subqueries",
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "cannot use subquery in DEFAULT expression"),
            rule(
                    "Binder",
                    "Can only (?:update|delete from) base table|Can only merge into base",
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "changing rows through a view is not supported"),
            rule(
                    "Serialization",
                    "Cannot copy BoundSubqueryExpression",
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "a subquery is not supported here: compute it in FROM or WITH"),
            rule("Binder", "Could not choose a best candidate", SqlState.AMBIGUOUS_FUNCTION),
            rule("Binder", "aggregate function calls cannot", SqlState.GROUPING_ERROR),
            rule(
                    "Binder",
                    "table .* columns but \\d+ values|Column name/value mismatch|Set operations can only|VALUES lists must",
                    SqlState.SYNTAX_ERROR),
            rule("Binder", "(?:ORDER|GROUP BY) term out of range", SqlState.INVALID_COLUMN_REFERENCE),
            rule("Binder", "Cannot mix values of type|Cannot combine types", SqlState.DATATYPE_MISMATCH),
            rule("Binder", "", SqlState.SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION),
            rule("Parser", ".* not (?:yet )?supported", SqlState.FEATURE_NOT_SUPPORTED),
            rule("Parser", "Max expression depth|memory exhausted", SqlState.STATEMENT_TOO_COMPLEX),
            rule("Parser", "", SqlState.SYNTAX_ERROR),
            rule("Syntax", "", SqlState.SYNTAX_ERROR),
            rule(
                    "Conversion",
                    "(?:date|time|timestamp) field value out of range|(?:Date|Timestamp) out of range"
                            + "|Date and time not in timestamp range",
                    SqlState.DATETIME_FIELD_OVERFLOW),
            rule(
                    "Conversion",
                    "invalid (?:date|time|timestamp) field format|Could not convert string .* to INTERVAL$",
                    SqlState.INVALID_DATETIME_FORMAT),
            rule(
                    "Conversion",
                    "Type \\w+ with value|Could not cast value|Casting value|Failed to cast decimal|Overflow",
                    SqlState.NUMERIC_VALUE_OUT_OF_RANGE),
            rule("Conversion", "Unimplemented type for cast", SqlState.CANNOT_COERCE),
            rule("Conversion", "", SqlState.INVALID_TEXT_REPRESENTATION),
            rule("Out of Range", "(?:Date|Timestamp) out of range", SqlState.DATETIME_FIELD_OVERFLOW),
            rule("Out of Range", "", SqlState.NUMERIC_VALUE_OUT_OF_RANGE),
            rule("Decimal", "", SqlState.NUMERIC_VALUE_OUT_OF_RANGE),
            rule("Divide by Zero", "", SqlState.DIVISION_BY_ZERO, "division by zero"),
            rule("Mismatch Type", "", SqlState.DATATYPE_MISMATCH),
            rule("Invalid type", "", SqlState.DATATYPE_MISMATCH),
            rule(
                    "Constraint",
                    "NOT NULL constraint failed: (.*)\\.(.*)",
                    SqlState.NOT_NULL_VIOLATION,
                    "null value in column \"$2\" of relation \"$1\" violates not-null constraint"),
            rule("Constraint", "PRIMARY KEY or UNIQUE|Duplicate key", SqlState.UNIQUE_VIOLATION),
            rule("Constraint", "CHECK constraint", SqlState.CHECK_VIOLATION),
            rule("Constraint", "Violates foreign key", SqlState.FOREIGN_KEY_VIOLATION),
            rule("Constraint", "", SqlState.INTEGRITY_CONSTRAINT_VIOLATION),
            rule(
                    "Invalid Input",
                    "More than one row returned by a subquery",
                    SqlState.CARDINALITY_VIOLATION,
                    "more than one row returned by a subquery used as an expression"),
            rule(
                    "INTERNAL",
                    "(?s)Calling GetValueInternal on a value that is NULL.*",
                    SqlState.NULL_VALUE_NOT_ALLOWED,
                    "a snapshot, or an argument of a table function, cannot be NULL"),
            rule(
                    "Invalid Input",
                    "Failed to convert DuckDB type to DuckLake - unsupported type (.*)",
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "a lake cannot store the type $1"),
            rule(
                    "Not implemented",
                    "We cannot add a column with a non-literal default",
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "ALTER TABLE with a default that is not a constant is not supported"),
            rule("Invalid Input", "Malformed JSON", SqlState.INVALID_TEXT_REPRESENTATION),
            rule("Invalid Input", "", SqlState.INVALID_PARAMETER_VALUE),
            rule(
                    "TransactionContext",
                    "(?s)Failed to commit.*?(Transaction conflict - [^\\n]*|Exceeded the maximum retry count of \\d+)",
                    SqlState.SERIALIZATION_FAILURE,
                    "could not serialize access: $1"),
            rule(
                    "TransactionContext",
                    "(?s)Failed to commit.*database is locked",
                    SqlState.SERIALIZATION_FAILURE,
                    "could not serialize access: another transaction has written to the SQLite catalog"),
            rule("TransactionContext", "Failed to commit", SqlState.SYSTEM_ERROR),
            rule("TransactionContext", "", SqlState.INVALID_TRANSACTION_STATE),
            rule("Dependency", "", SqlState.DEPENDENT_OBJECTS_STILL_EXIST),
            rule("INTERRUPT", "", SqlState.QUERY_CANCELED, "canceling statement due to user request"),
            rule("Not implemented", "", SqlState.FEATURE_NOT_SUPPORTED),
            rule("Missing Extension", "", SqlState.FEATURE_NOT_SUPPORTED),
            rule("Extension Autoloading", "", SqlState.FEATURE_NOT_SUPPORTED),
            rule("Permission", "", SqlState.INSUFFICIENT_PRIVILEGE),
            rule("Out of Memory", "", SqlState.OUT_OF_MEMORY),
            rule("IO", "", SqlState.IO_ERROR),
            rule("HTTP", "", SqlState.IO_ERROR),
            rule("Connection", "", SqlState.IO_ERROR));

    private EngineErrors() {}

    private static Rule rule(String type, String start, SqlState state) {
        return new Rule(type, Pattern.compile(start), state, null);
    }

    private static Rule rule(String type, String start, SqlState state, String wording) {
        return new Rule(type, Pattern.compile(start), state, wording);
    }

    /** Whether the worker's memory or spill space was used up. Nothing has then been committed. */
    public static boolean isShortage(RuntimeException error) {
        return (error instanceof EngineException raw ? translate(raw) : error) instanceof SqlException told
                && (told.state() == SqlState.OUT_OF_MEMORY || told.state() == SqlState.CONFIGURATION_LIMIT_EXCEEDED);
    }

    /** For a statement of our own, in which no position would mean anything to the client. */
    public static SqlException translate(EngineException error) {
        String text = error.getMessage();
        Optional<SqlException> raised = Raise.decode(text)
                .or(() -> EngineWording.of(error))
                .or(() -> Outages.of(error))
                .or(() -> RoundedFilters.explain(error));
        if (raised.isPresent()) {
            return raised.get();
        }
        if (error.type().equals("Invalid Input") && text.startsWith(NO_SNAPSHOT)) {
            return Snapshots.missing(text.substring(NO_SNAPSHOT.length()));
        }
        if (error.type().equals("Invalid Input") && text.startsWith("Unknown name map id")) {
            return inDuckDbWords(SqlState.DATA_CORRUPTED, error)
                    .withHint("The catalog has lost the column mapping of a data file."
                            + " Run \"lakegate doctor\" for this tenant: it names the table and the remedy.");
        }
        for (Rule rule : RULES) {
            Matcher start = rule.start().matcher(error.getMessage());
            if (rule.type().equals(error.type()) && start.lookingAt()) {
                if (rule.wording() == null) {
                    return inDuckDbWords(rule.state(), error);
                }
                StringBuilder message = new StringBuilder();
                start.appendReplacement(message, rule.wording());
                return new SqlException(rule.state(), message.toString(), error);
            }
        }
        return inDuckDbWords(SqlState.INTERNAL_ERROR, error);
    }

    public static SqlException translate(EngineException error, MappedSql sql) {
        SqlException translated = translate(error);
        error.fact("position")
                .map(position -> index(sql.text(), Integer.parseInt(position), error))
                .ifPresent(index -> sql.origin(index).ifPresent(origin -> translated.at(sql.clientText(), origin)));
        return translated;
    }

    public static boolean isWriteRefusal(EngineException error) {
        return switch (error.type()) {
            case "TransactionContext" -> error.getMessage().startsWith("Cannot write to database");
            // The lake of a replica's worker is attached read-only.
            case "Invalid Input" -> error.getMessage().startsWith("Cannot execute statement of type");
            default -> false;
        };
    }

    private static SqlException inDuckDbWords(SqlState state, EngineException error) {
        String[] lines = EngineWording.plain(error.getMessage()).strip().split("\n", 2);
        SqlException translated = new SqlException(state, lines[0], error);
        return lines.length == 1 ? translated : translated.withDetail(lines[1].strip());
    }

    /** DuckDB's parser counts characters, and its binder counts bytes. */
    private static int index(String text, int position, EngineException error) {
        if (error.type().equals("Parser")) {
            return text.offsetByCodePoints(0, Math.min(position, text.codePointCount(0, text.length())));
        }
        byte[] bytes = text.getBytes(UTF_8);
        return new String(bytes, 0, Math.min(position, bytes.length), UTF_8).length();
    }
}
