package io.lakegate.worker.copy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.CopyLoader;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.statement.ConstraintTriggers;
import io.lakegate.worker.statement.DescribeMode;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** Puts a COPY's rows through an ordinary INSERT, which applies all the table's rules. */
record CheckedCopy(StatementContext context, EnginePlanner planner, CopyDestination destination) {

    /** Refuses a faulty WHERE before any data is asked for. */
    void describe(CopyLoader loader) {
        if (destination.condition() != null) {
            withStatement(between(loader, 0, 0), _ -> 0L);
        }
    }

    /** Returns how many rows went in. An error names the line of the first row that causes it. */
    long insert(CopyLoader loader) {
        ConstraintTriggers triggers = context.triggers();
        long failures = triggers.failures();
        try {
            return insert(between(loader, 0, loader.lastLine()));
        } catch (SqlException | EngineException e) {
            SqlException error = EngineErrors.requireRowError(e);
            // PostgreSQL checks foreign keys and deferrable keys after the last line, and so names none.
            throw triggers.failures() > failures ? error : triggers.suspendedDuring(() -> located(error, loader));
        }
    }

    /** Inserts the first half of the suspect lines, until one is left. Only a key's error depends on earlier rows. */
    private SqlException located(SqlException whole, CopyLoader loader) {
        SqlException error = whole;
        long good = 0;
        long bad = loader.lastLine();
        long inserted = 0;
        Transaction transaction = context.transaction();
        transaction.revive();
        while (bad - good > 1) {
            long middle = (good + bad) / 2;
            try {
                long from = whole.state() == SqlState.UNIQUE_VIOLATION ? inserted : good;
                insert(between(loader, from, middle));
                good = middle;
                inserted = middle;
            } catch (SqlException | EngineException e) {
                error = EngineErrors.requireRowError(e);
                bad = middle;
                inserted = transaction.revive() && !transaction.redoLog().isRecording() ? 0 : inserted;
            }
        }
        return error.with(SqlException.Field.CONTEXT, loader.context(bad, error.state() != SqlState.UNIQUE_VIOLATION));
    }

    private static Sql between(CopyLoader loader, long after, long last) {
        Sql rows = loader.stagedRows();
        Sql lines = Sql.of("$1 > $2 AND $1 <= $3", Sql.name(CopyLoader.LINE), Sql.number(after), Sql.number(last));
        return loader.target().stored(Sql.of("FROM ($1) WHERE $2", rows, lines));
    }

    /** The query is in DuckDB's SQL, and has the loaded columns under their names. */
    long insert(Sql query) {
        return withStatement(query, plan -> ((Outcome.Done) plan.run(Parameters.NONE, List.of())).rows());
    }

    private long withStatement(Sql query, Function<Plan, Long> use) {
        Settings settings = context.engine().settings();
        Settings.Mark before = settings.mark();
        settings.set(Settings.DIALECT, List.of("postgres"), true);
        try {
            requirePlainCondition();
            // CopyDestination has checked the privileges.
            return context.environment().trusting(() -> {
                try (Plan plan = planner.plan(insertion(query), List.of(), DescribeMode.RUNS_LATER)) {
                    return use.apply(plan);
                }
            });
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        } finally {
            settings.revert(before);
        }
    }

    /** The client's WHERE is cleared by itself, over a row that no table has. */
    private void requirePlainCondition() {
        Source condition = destination.condition();
        if (condition != null && context.environment().rights().current().isRestricted()) {
            if (Parser.expression(condition).hasSubquery()) {
                throw SqlState.FEATURE_NOT_SUPPORTED.error("cannot use subquery in COPY FROM WHERE condition");
            }
            Relation table = destination.table();
            Sql row = Sql.list(
                    table.columns(),
                    column -> typed(
                            Sql.of(column.type().base() == BaseType.NUMERIC ? "CAST(NULL AS numeric)" : "NULL"),
                            column));
            planner.columnTypes(Sql.of(
                    "SELECT 1 FROM (SELECT $1) AS $2($3) WHERE $4",
                    row,
                    Sql.name(table.name()),
                    Sql.names(table.columnNames()),
                    Sql.verbatim(condition.written())));
        }
    }

    /** In PostgreSQL's dialect, which quotes names and literals as DuckDB does. */
    private Command.Engine insertion(Sql query) {
        Relation table = destination.table();
        List<String> columns = new ArrayList<>(destination.loaded());
        List<Sql> values = new ArrayList<>();
        columns.forEach(name -> values.add(typed(Sql.name(name), table.requireColumn(name))));
        Sql where = Sql.empty();
        Source condition = destination.condition();
        if (condition != null) {
            where = Sql.of("WHERE $1", Sql.verbatim(condition.written()));
            for (Attribute column : table.columns()) {
                String name = column.name();
                if (!columns.contains(name)
                        && condition.tokens().stream()
                                .anyMatch(
                                        token -> token.isName() && token.value().equals(name))) {
                    columns.add(name);
                    values.add(filled(column));
                }
            }
        }
        // DuckDB's text for an interval is not for PostgreSQL's rules of input.
        Sql read = Sql.of(
                "SELECT $1 FROM ($2)",
                Sql.list(
                        destination.loaded(),
                        name -> Sql.of(
                                "$1 AS $2",
                                Value.ofColumn(
                                        Sql.name(name),
                                        table.requireColumn(name).type()),
                                Sql.name(name))),
                query);
        Sql named = Sql.of("$1($2)", Sql.name(table.name()), Sql.names(columns));
        List<Sql> inserted = new ArrayList<>();
        for (String name : columns) {
            Attribute column = table.requireColumn(name);
            // Such a value keeps all its digits if it is cast where it is inserted.
            boolean isExact =
                    column.type().isPlainNumeric() && destination.loaded().contains(name);
            Sql given = Sql.name("lakegate given " + inserted.size());
            inserted.add(isExact ? typed(given, column) : Sql.name(name));
            if (isExact) {
                values.add(Sql.of("$1 AS $2", Sql.name(name), given));
            }
        }
        Sql rows =
                Sql.of("(SELECT $1 FROM query($2)) AS $3 $4", Sql.list(values), Sql.literal(read.text()), named, where);
        Sql whole = Sql.of(
                "INSERT INTO $1.$2 OVERRIDING SYSTEM VALUE SELECT $3 FROM $4",
                Sql.name(table.schema()),
                named,
                Sql.list(inserted),
                rows);
        return Commands.engine(Lexer.statement(whole.text()));
    }

    /** DuckDB stores several of PostgreSQL's types as one. A length is left to the INSERT: a cast would cut to it. */
    private Sql typed(Sql value, Attribute column) {
        SqlType type = column.type();
        Sql name = Sql.name(context.environment()
                .catalog()
                .type(type.element().onWire().oid())
                .map(own -> List.of(own.schema(), own.name()))
                .orElseGet(() -> List.of(type.element().name())));
        boolean needsNoCast = type.isOpaque()
                || (type.base() == BaseType.NUMERIC && !type.isPlainNumeric())
                || type.base() == BaseType.RECORD;
        Sql brackets = Sql.join("", Collections.nCopies(type.dimensions(), Sql.of("[]")));
        return needsNoCast ? value : Sql.of("CAST($1 AS $2$3)", value, name, brackets);
    }

    /** The value that WHERE sees in a column which the data does not have. */
    private Sql filled(Attribute column) {
        Relation table = destination.table();
        Sql name = Sql.literal(Sql.name(List.of(table.schema(), table.name())).text());
        Sql value = column.identity() == Identity.NONE
                ? Sql.verbatim(
                        Objects.requireNonNullElse(destination.translator().defaultText(column), "NULL"))
                : Sql.of("nextval(pg_get_serial_sequence($1, $2))", name, Sql.literal(column.name()));
        return column.type().base() == BaseType.NUMERIC ? Sql.of("CAST($1 AS numeric)", value) : typed(value, column);
    }
}
