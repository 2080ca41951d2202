package io.lakegate.worker.procedure;

import static io.lakegate.config.SqlText.identifier;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SessionEvent.Progress;
import io.lakegate.protocol.message.Severity;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.SharedLake;
import io.lakegate.worker.transaction.Transaction;
import io.lakegate.worker.upkeep.Repairs;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A procedure's way to the session that called it. */
record ProcedureContext(SessionEngine engine, Transaction transaction, ClientLink client, String procedure) {
    void requireWritable() {
        transaction.requireLakeWritable(kind(Effect.CHANGES_ROWS));
    }

    /** Runs a statement that a client may cancel. */
    void run(Effect effect, String sql) {
        try (Prepared statement = transaction.prepareToRun(kind(effect)).prepare(sql);
                Result result = statement.start()) {
            result.count();
            transaction.record(TokenAnalysis.of(sql, alias()));
        }
    }

    /** The rows of a query whose columns are text. */
    List<List<@Nullable String>> rows(String sql, String... parameters) {
        return transaction.prepareToRun(kind(Effect.CHANGES_ROWS)).rows(sql, parameters);
    }

    List<String> column(String sql, String... parameters) {
        return rows(sql, parameters).stream()
                .map(row -> requireNonNull(row.getFirst()))
                .toList();
    }

    void repair(Consumer<Repairs> remedy) {
        transaction.requireOwner(procedure);
        transaction.requireNoBlock(procedure);
        SharedLake shared = engine.shared();
        engine.aside(other -> shared.commitLock().exclusively(other, () -> {
            engine.announce(Progress.COMMITTING);
            remedy.accept(new Repairs(other, alias(), shared.lake().upkeepPlan()));
            shared.results().clear();
            return true;
        }));
    }

    void repairBounds() {
        transaction.requireOwner(procedure);
        transaction.requireNoBlock(procedure);
        engine.aside(other -> {
            engine.shared().repairs().all(other);
            engine.shared().results().clear();
            return true;
        });
    }

    String alias() {
        return engine.shared().lake().alias();
    }

    String inLake(String... name) {
        return identifier(alias())
                + Stream.of(name).map(part -> "." + identifier(part)).collect(joining());
    }

    void notice(SqlException notice) {
        if (!Set.of("warning", "error").contains(engine.settings().get("client_min_messages"))) {
            client.report(Severity.NOTICE, notice);
        }
    }

    /** Reads a table's name from text, by the rules of SQL: the table, or the schema and the table. */
    static List<String> tableName(String text) {
        List<Source> sources = Lexer.statements(text);
        if (sources.size() == 1) {
            TokenCursor in = new TokenCursor(sources.getFirst());
            List<String> name = StatementHead.name(in);
            if (in.atEnd() && name.size() <= 2 && in.previous().isName()) {
                return name;
            }
        }
        throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "\"%s\" is not a table's name".formatted(text))
                .withHint("Write schema.table, with double quotes round a part that needs them in SQL.");
    }

    private StatementKind kind(Effect effect) {
        return StatementKind.ofProcedure(procedure, effect);
    }
}
