package io.lakegate.gateway.pool;

import io.lakegate.config.Catalog;
import io.lakegate.config.JdbcLogin;
import io.lakegate.config.LakeStatements;
import io.lakegate.config.Secret;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import io.lakegate.config.WorkerEnvironment;
import io.lakegate.gateway.sandbox.TenantReach;
import io.lakegate.protocol.link.ControlRequest;
import io.lakegate.protocol.link.LakePlan;
import io.lakegate.protocol.link.UpkeepPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns a tenant's configuration into what its worker is told. */
public final class LakePlans {
    /** For a worker that starts while the disk is full, and outlives that. */
    private static final long SMALLEST_SPILL_LIMIT = 1L << 30;

    private LakePlans() {}

    /**
     * Starts DuckDB in a new worker, and from then on keeps its logins valid.
     *
     * @param location as in {@link UpkeepPlan.Owner}
     */
    public static void open(
            WorkerProcess worker, TenantConfig tenant, Path dataFolder, List<String> location, Duration timeLimit)
            throws IOException, InterruptedException {
        LakePlan plan = of(tenant, location, worker.scratchDirectory(), TenantReach.tableCopies(tenant, dataFolder));
        worker.ask(new ControlRequest.Open(plan), timeLimit);
        SecretRenewal.start(worker, tenant, plan.setup().secrets());
    }

    private static LakePlan of(TenantConfig tenant, List<String> location, Path scratch, Path copies) {
        return new LakePlan(
                tenant.name(),
                tenant.lake().alias(),
                tenant.catalog().type(),
                new LakePlan.Setup(
                        WorkerEnvironment.of(tenant, System.getenv()).entrySet().stream()
                                .map(variable -> variable.getKey() + "=" + variable.getValue())
                                .toList(),
                        storedSecrets(tenant),
                        LakeStatements.extensions(tenant),
                        LakeStatements.settings(tenant),
                        LakeStatements.secrets(tenant).stream()
                                .map(Secret::reveal)
                                .toList(),
                        tenant.catalog() instanceof Catalog.Postgres server
                                ? JdbcLogin.url(server).reveal()
                                : ""),
                tenant.storage().dataPath(),
                tenant.deltaPath(),
                tenant.sharesDelta(),
                tenant.files().stream()
                        .map(place -> new LakePlan.Place(place.storage().dataPath(), place.writable()))
                        .toList(),
                scratch.toString(),
                new LakePlan.Copies(
                        copies.toString(),
                        Objects.requireNonNullElse(
                                tenant.cacheSize(), copies.toFile().getUsableSpace() / 4)),
                limits(tenant.workers(), scratch),
                tenant.lake().keys() == TenantConfig.Keys.ENFORCE,
                tenant.lake().foreignKeys() == TenantConfig.Keys.ENFORCE,
                upkeep(tenant, location));
    }

    /** The disk may also hold the lake, which spilling must not leave without room. */
    private static LakePlan.Limits limits(TenantConfig.Workers workers, Path scratch) {
        WorkerBudget budget = WorkerBudget.of(workers);
        long spill = Objects.requireNonNullElse(
                workers.spillLimit(), Math.max(scratch.toFile().getUsableSpace() / 2, SMALLEST_SPILL_LIMIT));
        return new LakePlan.Limits(budget.engine(), budget.rowBuffers(), spill, budget.threads());
    }

    private static List<String> storedSecrets(TenantConfig tenant) {
        return tenant.places().values().stream()
                .flatMap(place -> Stream.ofNullable(
                        place instanceof Storage.Remote remote ? remote.secret().stored() : null))
                .map(Path::toString)
                .distinct()
                .toList();
    }

    private static UpkeepPlan upkeep(TenantConfig tenant, List<String> location) {
        UpkeepPlan.Owner owner = new UpkeepPlan.Owner(
                tenant.name(),
                tenant.storage().dataPath(),
                "tenant \"%s\", %s".formatted(tenant.name(), tenant.catalog().describe()),
                location);
        Duration retention = tenant.lake().expireSnapshotsAfter();
        return switch (tenant.catalog()) {
            case Catalog.DuckDb file
            when file.sync() != null ->
                new UpkeepPlan(
                        "main",
                        retention,
                        false,
                        UpkeepPlan.uploadMarkerOf(file.path()).toString(),
                        owner);
            case Catalog.File _ -> new UpkeepPlan("main", retention, false, null, owner);
            case Catalog.Postgres server ->
                new UpkeepPlan(server.schema(), retention, server.replica() != null, null, owner);
            case Catalog.MotherDuck _ -> new UpkeepPlan("main", retention, true, null, owner);
        };
    }
}
