package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A definition, or another utility statement such as TRUNCATE or GRANT. It is translated each time that it runs, into a
 * list of steps that may be empty.
 */
record DefinitionPlan(Transaction transaction, Settings settings, BoundStatement statement) implements Plan {
    /** As PostgreSQL does, it looks at no name yet if it can: earlier statements of a pipeline may make what it needs. */
    void describe() {
        if (!statement.text().hasPlaceholders()) {
            statement.describeUnbound();
            return;
        }
        Connection connection = transaction.prepareToBind(statement.kind());
        statement.translate();
        statement.describe(connection);
        statement.unbind();
    }

    @Override
    public Optional<Analysis> analysis() {
        return Optional.of(statement.analysis());
    }

    @Override
    public List<PgType> parameterTypes() {
        return statement.text().parameterTypes();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        return statement.runRepeatably(() -> runSteps(parameters));
    }

    private Outcome runSteps(Parameters parameters) {
        StatementKind kind = statement.kind();
        if (kind == StatementKind.VACUUM) {
            transaction.requireNoBlock(kind.command());
        }
        if (kind.effect() == StatementKind.Effect.CHANGES_SCHEMA && settings.isOn("transaction_read_only")) {
            throw transaction.refusal(kind);
        }
        transaction.prepareToRun(kind);
        statement.translate();
        Script script = statement.text().script();
        List<Long> counts = new ArrayList<>();
        List<SqlException> notices = script.run(step -> counts.add(statement.runStep(step, parameters, Result::count)));
        statement.checkStoredRows();
        long count = counts.isEmpty() ? 0 : counts.getFirst();
        boolean quiet = !notices.isEmpty() && List.of("warning", "error").contains(settings.get("client_min_messages"));
        return new Outcome.Done(
                script.counts() ? kind.tag(count) : kind.command(),
                count,
                notices.stream()
                        .filter(notice -> !quiet || notice.state().isWarning())
                        .toList());
    }

    @Override
    public void close() {
        statement.close();
    }
}
