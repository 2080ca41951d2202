package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.staging.KeySet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the worker's own statements, in PostgreSQL's dialect, in the middle of a client's. They take the same way as any
 * other, and so see the transaction's changes, take locks, and obey the rules of the tables that they write.
 */
record NestedStatements(EnginePlanner planner, Environment.@Nullable Relation keys) {
    /** The first row of a query of texts and integers. */
    Optional<List<@Nullable String>> first(Sql query) {
        return read(query, NestedStatements::first);
    }

    static Optional<List<@Nullable String>> first(Result result) {
        return new Rows(result).stream().findFirst().map(Row::values);
    }

    /** The values of a query of one bigint, without the NULLs. */
    long[] numbers(Sql query) {
        return read(query, NestedStatements::numbers);
    }

    static long[] numbers(Result result) {
        LongStream.Builder values = LongStream.builder();
        for (Chunk next = result.next(); next != null; next = result.next()) {
            try (Chunk chunk = next) {
                Vector column = chunk.column(0);
                for (int row = 0; row < chunk.size(); row++) {
                    if (!column.isNull(row)) {
                        values.add(column.getLong(row));
                    }
                }
            }
        }
        return values.build().toArray();
    }

    KeySet buffer(Sql query, List<SqlType.Field> fields) {
        return read(query, result -> KeySet.of(planner.context().buffers(), result, fields));
    }

    /** The transaction is not told what is read. Locks protect that, so SERIALIZABLE need not know of it. */
    private <T> T read(Sql query, Function<Result, T> reader) {
        BoundStatement statement = translated(query);
        MappedSql sql = statement.overlay(statement.text.rendered()).sql();
        return run(planner.context().engine().claim(), sql, reader);
    }

    /** Reads what has been committed by now, without the transaction's own changes. */
    <T> T inNewest(Sql query, Function<Result, T> reader) {
        MappedSql sql = translated(query).text.rendered().sql();
        return planner.context().engine().asideWithFunctions(other -> run(other, sql, reader));
    }

    private static <T> T run(Connection connection, MappedSql sql, Function<Result, T> reader) {
        try (Prepared prepared = connection.prepareUnplanned(sql, 0);
                Result result = prepared.start()) {
            return reader.apply(result);
        }
    }

    /** It is not bound, because DuckDB would plan it again to run it. */
    private BoundStatement translated(Sql query) {
        planner.context().transaction().prepareToRunBeside(StatementKind.SELECT);
        return within(() -> {
            BoundStatement statement = new BoundStatement(
                    planner.context(),
                    command(query),
                    List.of(),
                    Translator.Destination.STORAGE,
                    () -> ChangePlanner.Mode.NONE);
            statement.translate();
            return statement;
        });
    }

    void write(Sql statement) {
        within(() -> {
            try (Plan plan = planner.plan(command(statement), List.of(), DescribeMode.RUNS_LATER)) {
                return plan.run(Parameters.NONE, List.of());
            }
        });
    }

    private static Command.Engine command(Sql sql) {
        return Commands.engine(Lexer.statement(sql.text()));
    }

    private <T> T within(Supplier<T> statement) {
        Settings settings = planner.context().engine().settings();
        Settings.Mark before = settings.rewritesSql() ? null : settings.mark();
        if (before != null) {
            settings.set(Settings.DIALECT, List.of("postgres"), true);
        }
        Environment.Relation outer = planner.context().environment().offerKeys(keys);
        try {
            return planner.context().environment().trusting(statement);
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        } finally {
            planner.context().environment().offerKeys(outer);
            if (before != null) {
                settings.revert(before);
            }
        }
    }
}
