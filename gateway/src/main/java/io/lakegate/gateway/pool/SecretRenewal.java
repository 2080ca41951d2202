package io.lakegate.gateway.pool;

import io.lakegate.config.LakeStatements;
import io.lakegate.config.Secret;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.link.JobRequest;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one worker's logins to its object stores valid for as long as it lives: those from files that change, and those
 * that a credential chain finds. DuckDB renews the latter only after a refusal, and never for the reader of Delta logs.
 */
final class SecretRenewal {
    private static final Logger LOG = LoggerFactory.getLogger(SecretRenewal.class);
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(15);

    /** AWS hands out a new login five minutes before the old one ends, at the latest. */
    private static final Duration CHAIN_INTERVAL = Duration.ofMinutes(2);

    private final WorkerProcess worker;
    private final TenantConfig tenant;

    private SecretRenewal(WorkerProcess worker, TenantConfig tenant) {
        this.worker = worker;
        this.tenant = tenant;
    }

    /** The statements are those that the worker was opened with. */
    static void start(WorkerProcess worker, TenantConfig tenant, List<String> statements) {
        if (tenant.places().values().stream().anyMatch(Storage.Remote.class::isInstance)) {
            Thread thread = Thread.startVirtualThread(() -> new SecretRenewal(worker, tenant).watch(statements));
            var _ = worker.exited().thenRun(thread::interrupt);
        }
    }

    private void watch(List<String> first) {
        boolean hasChain = tenant.places().values().stream()
                .anyMatch(place -> place instanceof Storage.S3 store && store.login() instanceof Storage.S3.Chain);
        List<String> inUse = first;
        List<String> seen = first;
        long renewedAt = System.nanoTime();
        try {
            while (worker.isLinked()) {
                Thread.sleep(LOOK_INTERVAL);
                List<String> before = seen;
                seen = LakeStatements.secrets(tenant).stream()
                        .map(Secret::reveal)
                        .toList();
                boolean isDue = hasChain && System.nanoTime() - renewedAt > CHAIN_INTERVAL.toNanos();
                // A key and its secret are in two files, which do not change at the same instant.
                if (!seen.equals(before) || (seen.equals(inUse) && !isDue)) {
                    continue;
                }
                if (renew(seen)) {
                    inUse = seen;
                    renewedAt = System.nanoTime();
                } else {
                    Thread.sleep(RETRY_INTERVAL);
                }
            }
        } catch (InterruptedException workerHasExited) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean renew(List<String> statements) {
        // The rest are settings, which DuckDB's lock no longer lets change.
        List<String> secrets =
                statements.stream().filter(text -> text.startsWith("CREATE")).toList();
        try {
            worker.run(new JobRequest(tenant.name(), "renew-secrets", secrets), _ -> {});
            LOG.debug("tenant {}: renewed the logins of worker {}", tenant.name(), worker.pid());
            return true;
        } catch (SqlException e) {
            if (worker.isLinked()) {
                LOG.warn("tenant {}: cannot renew its logins, and keeps the old: {}", tenant.name(), e.getMessage());
            }
            return false;
        }
    }
}
