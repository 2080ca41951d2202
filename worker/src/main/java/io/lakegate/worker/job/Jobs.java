package io.lakegate.worker.job;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.demo.DemoLoader;
import io.lakegate.worker.upkeep.Doctor;
import io.lakegate.worker.upkeep.Ownership;
import java.util.List;

/** Every job, by name. */
final class Jobs {
    private Jobs() {}

    private static Ownership ownership(JobContext context) {
        return new Ownership(
                context.connection(), context.lake().alias(), context.lake().upkeepPlan());
    }

    static Job named(String name) {
        return switch (name) {
            case "renew-secrets" -> StorageJobs::renewSecrets;
            case "probe-store" -> StorageJobs::probeStore;
            case "admit-lake" -> (context, lake) -> ownership(context).admit(lake);
            case "mark-data-path" ->
                (context, _) -> {
                    ownership(context).open();
                    return List.of();
                };
            case "check-data-path" -> (context, _) -> ownership(context).check();
            case "check-location" ->
                (context, _) -> {
                    ownership(context).checkLocation();
                    return List.of();
                };
            case "claim-data-path" -> (context, _) -> ownership(context).claim();
            case "copy-catalog" -> new CopyCatalog();
            case "migrate-lake" -> new MigrateLake();
            case "read-catalog" -> new ReadCatalog();
            case "demo" ->
                (context, _) -> new DemoLoader(context.shared(), context.connection(), context::progress).load();
            case "checkpoint" ->
                (context, _) -> {
                    context.shared().runCheckpoint(context.connection(), "lakegate");
                    return List.of();
                };
            case "doctor" ->
                (context, _) -> Doctor.examine(
                        context.connection(),
                        context.lake().alias(),
                        context.lake().upkeepPlan(),
                        context.shared().checkpoint().openTransactions());
            default ->
                throw new SqlException(SqlState.UNDEFINED_OBJECT, "this worker has no job \"%s\"".formatted(name))
                        .withHint("Use the command of the same Lakegate release as the running gateway.");
        };
    }
}
