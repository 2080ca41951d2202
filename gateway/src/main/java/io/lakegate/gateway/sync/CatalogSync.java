package io.lakegate.gateway.sync;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.gateway.secret.PrivateFiles;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.TenantHook;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.Topic;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves a tenant only under its catalog's lease, and keeps the store's copy up to date.
 *
 * <p>Uploading, renewing and watching the lease's end have a thread each, so that a slow store cannot delay the moment
 * at which the workers are stopped.
 */
public final class CatalogSync implements TenantHook {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogSync.class);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);
    private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(4);
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(2);

    private record Link(LocalCatalog local, Lease lease, Transfers transfers) {}

    private interface Rest {
        /** False if it is time to stop. */
        boolean take(Duration pause) throws InterruptedException;
    }

    private final Tenant tenant;
    private final Path file;
    private final Catalog.Sync target;
    private final Path companion;
    private final Counter uploads;
    private final Counter failures;
    private final UploadRounds rounds = new UploadRounds();
    private final CountDownLatch stopRenewing = new CountDownLatch(1);
    private volatile @Nullable Link link;
    private volatile @Nullable Thread uploader;
    private volatile boolean serving;
    private volatile long checkedUnder;
    private volatile Instant uploadedUntil = Instant.EPOCH;
    private volatile String lastWarning = "";
    private int failedUploads;

    /** The companion is a small text file that goes with the catalog to a new disk. */
    public CatalogSync(Tenant tenant, Path file, Catalog.Sync target, Path companion, MeterRegistry registry) {
        this.tenant = tenant;
        this.file = file;
        this.target = target;
        this.companion = companion;
        uploads = registry.counter("lakegate.catalog.sync.uploads", "tenant", tenant.name());
        failures = registry.counter("lakegate.catalog.sync.failures", "tenant", tenant.name());
        Gauge.builder("lakegate.catalog.sync.lease.held", () -> serving ? 1 : 0)
                .tag("tenant", tenant.name())
                .register(registry);
        Gauge.builder("lakegate.catalog.sync.uploaded.timestamp.seconds", () -> uploadedUntil.toEpochMilli() / 1000.0)
                .tag("tenant", tenant.name())
                .register(registry);
    }

    @Override
    public void started() {
        uploader = repeat("upload", rounds::rest, this::keepUploaded);
    }

    @Override
    public void beforeCheck(Consumer<SqlException> notices) {
        try {
            Link current = acquire();
            if (Files.notExists(file)) {
                current.transfers().reconcile();
            }
            checkedUnder = current.lease().acquisitions();
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    @Override
    public void opened(WorkerProcess worker) {
        worker.answerUploads(() -> target.waits() ? rounds.await() : Topic.DONE);
        Lease lease = Objects.requireNonNull(link).lease();
        if (!serving || !lease.isHeld() || lease.acquisitions() != checkedUnder) {
            throw refusal(new IOException("the lease ran out while the worker was starting"));
        }
    }

    @Override
    public void restored() {
        try {
            Link current = Objects.requireNonNull(link);
            // The restored file is older on purpose, and must not be taken for one that has fallen behind.
            current.local().rebase(current.local().base(), LocalCatalog.Stamp.ABSENT);
            upload(current, this::copyInWorker);
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    private synchronized Link acquire() throws IOException {
        Link known = link == null ? connect() : link;
        if (serving && known.lease().isHeld()) {
            return known;
        }
        stopServing();
        known.lease().acquire();
        try {
            known.transfers().reconcile();
            if (!known.lease().note().isEmpty()
                    && !known.lease().note().equals(note())
                    && !known.transfers().hasChanges()) {
                PrivateFiles.write(companion, known.lease().note());
            }
        } catch (IOException e) {
            known.lease().release(known.lease().note());
            throw e;
        }
        LOG.info("tenant {}: took the lease on {}", tenant.name(), place());
        serving = true;
        return known;
    }

    private Link connect() throws IOException {
        SyncFolder remote = SyncFolder.at(target.folder());
        LocalCatalog local = new LocalCatalog(file);
        String holder = "process %d with the data folder %s%s"
                .formatted(
                        ProcessHandle.current().pid(),
                        tenant.dataFolder(),
                        System.getenv("HOSTNAME") == null ? "" : " on " + System.getenv("HOSTNAME"));
        Lease lease = new Lease(remote, Transfers.folderOf(target.name()), local.disk(), holder);
        Link made = new Link(local, lease, new Transfers(tenant.name(), local, remote, lease, target.name()));
        link = made;
        Rest rest = pause -> !stopRenewing.await(pause.toNanos(), TimeUnit.NANOSECONDS);
        repeat("renew", rest, () -> renew(lease));
        repeat("watch", rest, () -> watch(lease));
        return made;
    }

    private Duration keepUploaded() {
        long began = System.nanoTime();
        CompletableFuture<String> round = rounds.begin();
        try {
            Link known = link;
            // A gateway that has lost the lease leaves it to others, unless it has commits to hand in or a client.
            if (!serving
                    && known != null
                    && known.lease().acquisitions() > 0
                    && !known.transfers().hasChanges()) {
                return RETRY_INTERVAL;
            }
            // If the lease has to be taken again, the workers are killed first, so none hears of this round.
            upload(acquire(), this::copyInWorker);
            round.complete(Topic.DONE);
            lastWarning = "";
            failedUploads = 0;
            // Unless commits wait, a catalog that never rests is copied for half of the time at most.
            return LOOK_INTERVAL.plusNanos(System.nanoTime() - began);
        } catch (IOException | SqlException | ConfigException e) {
            round.complete("the upload failed, and the gateway's log says why");
            warn(e);
            // A copy may need a worker's start, so one that keeps failing is tried less often.
            return RETRY_INTERVAL.multipliedBy(serving ? Math.min(++failedUploads, 15) : 1);
        } finally {
            round.complete("the gateway could not upload the catalog");
        }
    }

    private void upload(Link current, Consumer<Path> workerCopy) throws IOException {
        Instant began = Instant.now();
        if (current.transfers().upload(workerCopy, note())) {
            uploads.increment();
        }
        uploadedUntil = began;
    }

    private void copyInWorker(Path copy) {
        tenant.run("copy-catalog", List.of(copy.toString()), _ -> {});
    }

    private Duration renew(Lease lease) {
        try {
            if (lease.isHeld()) {
                // Until the local file is reconciled, its companion may be the older one.
                lease.renew(serving ? note() : lease.note());
            }
            return RENEWAL_INTERVAL;
        } catch (IOException | ConfigException e) {
            warn(e);
            return RETRY_INTERVAL;
        }
    }

    private Duration watch(Lease lease) {
        if (!lease.isHeld()) {
            stopServing();
        }
        return LOOK_INTERVAL;
    }

    private void stopServing() {
        if (serving) {
            serving = false;
            LOG.error("tenant {}: lost the lease on {}, and stops serving it", tenant.name(), place());
        }
        tenant.killWorkers();
    }

    /** Uploads now as well, since a worker that has to be killed leaves a log that only a worker can read. */
    @Override
    public void stopping() {
        rounds.close();
        try {
            Thread running = uploader;
            if (running != null) {
                running.join();
            }
            Link current = link;
            if (current != null && serving) {
                upload(current, this::copyInWorker);
            }
        } catch (IOException | SqlException | ConfigException e) {
            warn(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void stopped() {
        Link current = link;
        if (current == null) {
            return;
        }
        try (LocalCatalog _ = current.local()) {
            if (serving) {
                upload(current, _ -> {
                    throw new SqlException(SqlState.ADMIN_SHUTDOWN, "the worker did not close the catalog");
                });
                serving = false;
                current.lease().release(note());
            }
        } catch (IOException | SqlException | ConfigException e) {
            // The lease is left to run out, which gives this gateway a head start to come back and upload.
            LOG.error(
                    "tenant {}: the last upload failed, so {} may hold commits that the store lacks: {}",
                    tenant.name(),
                    file,
                    reason(e));
        } finally {
            stopRenewing.countDown();
        }
    }

    private String note() throws IOException {
        return Files.exists(companion) ? Files.readString(companion) : "";
    }

    private Thread repeat(String purpose, Rest rest, Supplier<Duration> step) {
        return Thread.ofVirtual().name(purpose + "-" + tenant.name()).start(() -> {
            Duration pause = Duration.ZERO;
            try {
                while (rest.take(pause)) {
                    try {
                        pause = step.get();
                    } catch (RuntimeException e) {
                        LOG.error("tenant {}: catalog sync failed unexpectedly", tenant.name(), e);
                        pause = RETRY_INTERVAL;
                    }
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** Logs a lasting failure once. A held lease's message differs each time, by its end. */
    private void warn(Exception failure) {
        failures.increment();
        String kind = failure instanceof Lease.Taken ? "taken" : reason(failure).replaceAll("\\d+", "");
        if (!kind.equals(lastWarning)) {
            lastWarning = kind;
            LOG.warn("tenant {}: cannot sync the catalog with {}: {}", tenant.name(), place(), reason(failure));
        }
    }

    private SqlException refusal(IOException failure) {
        String message = "cannot serve tenant \"%s\", whose catalog is kept at %s: %s"
                .formatted(tenant.name(), place(), reason(failure));
        return failure instanceof Lease.Taken
                ? new SqlException(SqlState.CANNOT_CONNECT_NOW, message, failure)
                        .withHint("Connect to that gateway, or stop it. A lease that is not renewed ends after %d s."
                                .formatted(Lease.LENGTH.toSeconds()))
                : new SqlException(SqlState.UNABLE_TO_CONNECT, message, failure);
    }

    private static String reason(Exception failure) {
        return failure instanceof FileSystemException ? failure.toString() : String.valueOf(failure.getMessage());
    }

    private String place() {
        return target.folder().dataPath() + target.name();
    }
}
