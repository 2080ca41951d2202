package io.lakegate.worker.job;

import static io.lakegate.config.SqlText.identifier;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.SchemaHistory;
import java.util.List;

/**
 * Runs an ATTACH that migrates, and detaches, so that no session sees a lake attached that way. The arguments are that
 * statement and the metadata's schema. On a lake that is current and sound it changes nothing.
 */
final class MigrateLake implements Job {
    @Override
    public List<String> run(JobContext context, List<String> arguments) {
        String alias = context.lake().alias();
        Connection connection = context.connection();
        connection.execute(arguments.getFirst());
        SchemaHistory.repair(connection, alias, arguments.get(1));
        connection.execute("DETACH " + identifier(alias));
        return List.of();
    }
}
