package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.Authors;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.upkeep.Maintenance;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs a client's call of one of DuckLake's maintenance functions, in a transaction of its own. */
public record MaintenanceCalls(
        Transaction transaction, EngineTransaction engineTransaction, Function<Connection, Maintenance> maintenance) {

    /** The transaction has committed when this returns. */
    public <T extends RowSource> T run(StatementKind kind, Source statement, Supplier<T> work) {
        Connection connection = transaction.prepareToBind(kind);

        Authors authors = engineTransaction.authors();
        List<T> rows = new ArrayList<>();
        Runnable call = () -> {
            authors.sign(connection, engineTransaction.engine().user());
            rows.add(work.get());
        };
        try {
            maintenance.apply(connection).run(statement, call, engineTransaction::commitWrites);
            return rows.getFirst();
        } catch (RuntimeException e) {
            rows.forEach(RowSource::close);
            throw e instanceof EngineException raw ? EngineErrors.translate(raw) : e;
        } finally {
            authors.optionsChanged();
        }
    }
}
