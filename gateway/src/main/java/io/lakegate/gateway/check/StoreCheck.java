package io.lakegate.gateway.check;

import io.lakegate.config.Catalog;
import io.lakegate.config.Folders;
import io.lakegate.config.LakeStatements;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.pool.Extensions;
import io.lakegate.gateway.pool.LakePlans;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.link.JobRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Tries object stores from a worker, because only DuckDB's own requests show what DuckDB will be allowed. */
final class StoreCheck {
    private static final Duration START_TIME_LIMIT = Duration.ofSeconds(60);
    private static final Duration PROBE_TIME_LIMIT = Duration.ofSeconds(30);

    private StoreCheck() {}

    static List<Fault> faults(TenantConfig tenant, List<TenantCheck.Place> places)
            throws IOException, InterruptedException {
        if (places.stream().noneMatch(place -> place.storage() instanceof Storage.Remote)) {
            return List.of();
        }
        Path scratch = Files.createTempDirectory("lakegate-check-");
        try {
            TenantConfig stores = storesOf(tenant, scratch);
            List<String> missing = Extensions.missing(LakeStatements.extensions(stores));
            if (!missing.isEmpty()) {
                Extensions.install(missing);
            }
            WorkerProcess worker = WorkerProcess.launch(stores, scratch, scratch);
            try {
                LakePlans.open(worker, stores, scratch, List.of(), START_TIME_LIMIT);
                return probe(worker, tenant.name(), places);
            } finally {
                worker.kill();
                worker.exited().join();
            }
        } finally {
            Folders.delete(scratch);
        }
    }

    /** The tenant with a login for each store that it uses, and a catalog that needs none. */
    private static TenantConfig storesOf(TenantConfig tenant, Path scratch) {
        List<TenantConfig.FilePlace> files = new ArrayList<>(tenant.files());
        if (tenant.catalog() instanceof Catalog.DuckDb file && file.sync() != null) {
            files.add(new TenantConfig.FilePlace(file.sync().folder(), true));
        }
        return new TenantConfig(
                tenant.name(),
                new Catalog.DuckDb(scratch.resolve("unused")),
                tenant.storage(),
                tenant.delta(),
                tenant.sharesDelta(),
                files,
                tenant.lake(),
                tenant.workers(),
                tenant.sandbox(),
                tenant.limits(),
                0L,
                tenant.settings(),
                false);
    }

    private static List<Fault> probe(WorkerProcess worker, String tenant, List<TenantCheck.Place> places) {
        List<Fault> faults = new ArrayList<>();
        for (TenantCheck.Place place : places) {
            boolean repeatsStorage = place.key().equals("delta")
                    && faults.stream().anyMatch(fault -> fault.key().startsWith("storage"));
            if (place.storage() instanceof Storage.Remote store && !repeatsStorage) {
                String type = store instanceof Storage.S3 s3 ? s3.service().key() : "azure";
                JobRequest job = new JobRequest(
                        tenant, "probe-store", List.of(type, store.url(), Boolean.toString(place.writes())));
                StoreDiagnosis diagnosis = new StoreDiagnosis(place.key(), store);
                try {
                    List<String> failure = CompletableFuture.supplyAsync(
                                    () -> worker.run(job, _ -> {}), Thread::startVirtualThread)
                            .orTimeout(PROBE_TIME_LIMIT.toSeconds(), TimeUnit.SECONDS)
                            .join();
                    if (!failure.isEmpty()) {
                        faults.add(diagnosis.of(failure.get(0), failure.get(1)));
                    }
                } catch (CompletionException e) {
                    if (e.getCause() instanceof SqlException failure) {
                        throw failure;
                    }
                    faults.add(diagnosis.unreachable("no answer in %d s".formatted(PROBE_TIME_LIMIT.toSeconds())));
                }
            }
        }
        return faults;
    }
}
