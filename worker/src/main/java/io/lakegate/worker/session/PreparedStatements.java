package io.lakegate.worker.session;

import io.lakegate.protocol.PasswordMask;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A session's prepared statements. It notes which have changed, since the gateway keeps a copy for another worker. */
final class PreparedStatements extends Namespace<Statement> {
    private static final String NOUN = "prepared statement";
    private static final int LIMIT = 10_000;

    private final Set<String> changed = new HashSet<>();
    private final UnaryOperator<Statement> resume;

    /** @param resume plans a statement that was prepared on another worker, and returns any other as it is */
    PreparedStatements(UnaryOperator<Statement> resume) {
        super(NOUN, NOUN, LIMIT, SqlState.INVALID_SQL_STATEMENT_NAME, SqlState.DUPLICATE_PREPARED_STATEMENT);
        this.resume = resume;
    }

    @Override
    Statement add(String name, Supplier<Statement> make) {
        Statement statement = super.add(name, make);
        changed.add(name);
        return statement;
    }

    @Override
    Statement named(String name) {
        Statement statement = resume.apply(super.named(name));
        entries.put(name, statement);
        return statement;
    }

    @Override
    void release(String name, Statement statement) {
        changed.add(name);
        statement.plan().close();
    }

    void takeChanged(Consumer<String> names) {
        if (!changed.isEmpty()) {
            changed.forEach(names);
            changed.clear();
        }
    }

    void listIn(SystemSources sources) {
        String columns = "name statement prepare_time parameter_types from_sql";
        listIn(sources, "pg_prepared_statements", columns, (name, statement) -> new @Nullable Object[] {
            name,
            PasswordMask.apply(statement.text()),
            statement.created(),
            statement.parameterOids(),
            statement.fromSql()
        });
    }
}
