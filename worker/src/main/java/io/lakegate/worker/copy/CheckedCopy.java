package io.lakegate.worker.copy;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;
import static java.util.stream.Collectors.joining;

import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.RowErrors;
import io.lakegate.worker.load.Buffering;
import io.lakegate.worker.load.CopyLoader;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.statement.DescribeMode;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Puts a COPY's rows through an ordinary INSERT, which fills in defaults and enforces checks and keys. */
record CheckedCopy(SessionEngine engine, Transaction transaction, CopyTable named, Relation table) {
    /** Whether rows that have been read and have no NULL in a {@link #required} column can go in as they are. */
    boolean isNeedless() {
        boolean enforcesKeys = engine.shared().lake().enforcesKeys();
        return named.condition() == null
                && table.columns().stream().noneMatch(column -> column.generated() || column.domain() != 0)
                && omitted().stream().noneMatch(CheckedCopy::isFilled)
                && table.constraints().stream()
                        .map(Constraint::kind)
                        .noneMatch(kind -> kind == Constraint.Kind.CHECK || (enforcesKeys && kind.isKey()));
    }

    /** The columns in which a NULL can be refused at once. A row that WHERE leaves out may have one anywhere. */
    Set<String> required() {
        List<Attribute> loaded = loaded();
        return table.columns().stream()
                .filter(column -> column.notNull() && named.condition() == null)
                .filter(column -> loaded.contains(column) || !isFilled(column))
                .map(Attribute::name)
                .collect(Collectors.toSet());
    }

    List<Attribute> loaded() {
        return CopyChecks.columns(table, named.columns());
    }

    private List<Attribute> omitted() {
        List<Attribute> omitted = new ArrayList<>(table.columns());
        omitted.removeAll(loaded());
        return omitted;
    }

    private static boolean isFilled(Attribute column) {
        return column.defaultText() != null || column.domain() != 0 || column.identity() != Identity.NONE;
    }

    /** Refuses a faulty WHERE before any data is asked for. */
    void describe(CopyLoader loader, RowBuffer rows) {
        if (named.condition() != null) {
            withStatement(between(loader, rows, 0, 0), _ -> 0L);
        }
    }

    /** Returns how many rows went in. An error names the line of the first row that causes it. */
    long insert(CopyLoader loader, RowBuffer rows) {
        try {
            return insert(between(loader, rows, 0, loader.lastLine()));
        } catch (SqlException | EngineException e) {
            throw located(RowErrors.require(e), loader, rows);
        }
    }

    /** Inserts the first half of the suspect lines, until one is left. Only a key's error depends on earlier rows. */
    private SqlException located(SqlException whole, CopyLoader loader, RowBuffer rows) {
        SqlException error = whole;
        long good = 0;
        long bad = loader.lastLine();
        long inserted = 0;
        transaction.revive();
        while (bad - good > 1) {
            long middle = (good + bad) / 2;
            try {
                long from = whole.state() == SqlState.UNIQUE_VIOLATION ? inserted : good;
                insert(between(loader, rows, from, middle));
                good = middle;
                inserted = middle;
            } catch (SqlException | EngineException e) {
                error = RowErrors.require(e);
                bad = middle;
                inserted = transaction.revive() && !transaction.redoLog().isRecording() ? 0 : inserted;
            }
        }
        return error.with(SqlException.Field.CONTEXT, loader.context(bad, error.state() != SqlState.UNIQUE_VIOLATION));
    }

    private static String between(CopyLoader loader, RowBuffer rows, long after, long last) {
        return "SELECT %1$s FROM (%2$s) WHERE %3$s > %4$d AND %3$s <= %5$d"
                .formatted(loader.selectList(), rows.query(), identifier(Buffering.LINE), after, last);
    }

    /** The query is in DuckDB's SQL, and has the loaded columns under their names. */
    long insert(String query) {
        return withStatement(query, CheckedCopy::count);
    }

    private static long count(Plan insertion) {
        return ((Outcome.Done) insertion.run(Parameters.NONE, List.of())).rows();
    }

    private long withStatement(String query, Function<Plan, Long> use) {
        Settings settings = engine.settings();
        Settings.Mark before = settings.mark();
        settings.set(Settings.DIALECT, List.of("postgres"), true);
        try (Plan plan = new EnginePlanner(engine, transaction)
                .plan(
                        Commands.engine(Lexer.statements(insertion(query)).getFirst()),
                        List.of(),
                        DescribeMode.RUNS_LATER)) {
            return use.apply(plan);
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        } finally {
            settings.revert(before);
        }
    }

    private String insertion(String query) {
        List<Attribute> columns = new ArrayList<>(loaded());
        List<String> values = new ArrayList<>();
        columns.forEach(column -> values.add(typed(identifier(column.name()), column)));
        String where = "";
        Source condition = named.condition();
        if (condition != null) {
            where = "WHERE " + condition.text().substring(condition.start(), condition.end());
            for (Attribute column : omitted()) {
                if (condition.tokens().stream()
                        .anyMatch(token -> token.isName() && token.value().equals(column.name()))) {
                    columns.add(column);
                    values.add(filled(column));
                }
            }
        }
        String names = columns.stream().map(column -> identifier(column.name())).collect(joining(", "));
        return "INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT * FROM (SELECT %3$s FROM query(%4$s)) AS %5$s(%2$s) %6$s"
                .formatted(
                        named.name().stream().map(SqlText::identifier).collect(joining(".")),
                        names,
                        String.join(", ", values),
                        literal(query),
                        identifier(table.name()),
                        where);
    }

    /** DuckDB holds several of PostgreSQL's types as one. A length is left to the INSERT: a cast would cut to it. */
    private String typed(String value, Attribute column) {
        SqlType type = column.type();
        String name = transaction
                .environment()
                .catalog()
                .type(type.element().onWire().oid())
                .map(own -> identifier(own.schema()) + "." + identifier(own.name()))
                .orElseGet(() -> identifier(type.element().name()));
        return type.isOpaque() || type.base() == BaseType.NUMERIC || type.base() == BaseType.RECORD
                ? value
                : "CAST(%s AS %s%s)".formatted(value, name, "[]".repeat(type.dimensions()));
    }

    /** The value that WHERE sees in a column which the data does not have. */
    private String filled(Attribute column) {
        String value = column.identity() == Identity.NONE
                ? Objects.requireNonNullElse(column.defaultText(), "NULL")
                : "nextval(pg_get_serial_sequence(%s, %s))"
                        .formatted(
                                literal(identifier(table.schema()) + "." + identifier(table.name())),
                                literal(column.name()));
        return column.type().base() == BaseType.NUMERIC ? "CAST(" + value + " AS numeric)" : typed(value, column);
    }

    /** Empty for a table that only DuckDB knows. */
    static Optional<CheckedCopy> of(
            SessionEngine engine, Transaction transaction, CopyTable named, CopyDestination destination) {
        if (destination.relation() == null && named.condition() != null) {
            throw new SqlException(
                    SqlState.UNDEFINED_TABLE,
                    "relation \"%s\" does not exist".formatted(String.join(".", named.name())));
        }
        return Optional.ofNullable(destination.relation())
                .map(table -> new CheckedCopy(engine, transaction, named, table));
    }
}
