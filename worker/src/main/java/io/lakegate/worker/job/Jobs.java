package io.lakegate.worker.job;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.demo.DemoLoader;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.SchemaHistory;
import io.lakegate.worker.lake.Secrets;
import io.lakegate.worker.lake.StoreProbe;
import io.lakegate.worker.session.SharedLake;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.upkeep.Doctor;
import io.lakegate.worker.upkeep.OpenTransactions;
import io.lakegate.worker.upkeep.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Every job, by name.
 *
 * @param attached throws in a worker that has not attached the lake
 */
record Jobs(Lake lake, Supplier<SharedLake> attached) {
    /**
     * Gives the result's lines. An SqlException reaches the caller whole, and any other failure as its message.
     *
     * @param connection the job's own, with no USE. It is interrupted when the caller leaves or the worker stops
     */
    List<String> run(String name, List<String> arguments, Connection connection, Consumer<String> progress)
            throws IOException {
        Ownership ownership = new Ownership(connection, lake.alias(), lake.upkeepPlan());
        return switch (name) {
            // The arguments are the statements that make the secrets.
            case "renew-secrets" -> silently(() -> Secrets.create(connection, arguments));
            // The arguments are the store's type, a URL, and whether to write there too.
            case "probe-store" ->
                StoreProbe.run(connection, arguments.get(0), arguments.get(1), Boolean.parseBoolean(arguments.get(2)));
            case "admit-lake" -> ownership.admit(arguments);
            case "mark-data-path" -> silently(ownership::open);
            case "check-data-path" -> ownership.check();
            case "check-location" -> silently(ownership::checkLocation);
            case "claim-data-path" -> ownership.claim();
            case "copy-catalog" -> {
                new CatalogFiles(connection).copy(lake, Path.of(arguments.getFirst()));
                yield List.of();
            }
            case "read-catalog" ->
                new CatalogFiles(connection).read(arguments.getFirst(), arguments.subList(1, arguments.size()));
            case "migrate-lake" -> silently(() -> migrate(connection, arguments.get(0), arguments.get(1)));
            case "demo" -> demo(attached.get(), connection, progress).load();
            case "checkpoint" -> silently(() -> attached.get().runCheckpoint(connection, "lakegate"));
            case "doctor" -> {
                OpenTransactions open = attached.get().checkpoint.openTransactions();
                yield Doctor.examine(connection, lake.alias(), lake.upkeepPlan(), open);
            }
            default ->
                throw SqlState.UNDEFINED_OBJECT
                        .error("this worker has no job \"%s\"", name)
                        .withHint("Use the command of the same Lakegate release as the running gateway.");
        };
    }

    private static List<String> silently(Runnable work) {
        work.run();
        return List.of();
    }

    /**
     * Runs an ATTACH that migrates, and detaches, so that no session sees a lake attached that way. On a lake that is
     * current and sound it changes nothing.
     */
    private void migrate(Connection connection, String attach, String metadataSchema) {
        connection.execute(Sql.verbatim(attach));
        SchemaHistory.repair(connection, lake.alias(), metadataSchema);
        connection.execute("DETACH $1", Sql.name(lake.alias()));
    }

    private DemoLoader demo(SharedLake shared, Connection connection, Consumer<String> progress) {
        return new DemoLoader(
                connection,
                lake.alias(),
                lake.spoolDirectory().path(),
                shared.checkpoint.openTransactions(),
                shared.barrier,
                shared.commitLock,
                shared.catalog,
                progress);
    }
}
