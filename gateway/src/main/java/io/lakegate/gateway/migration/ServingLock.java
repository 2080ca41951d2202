package io.lakegate.gateway.migration;

import io.lakegate.config.Catalog;
import io.lakegate.config.TenantConfig;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says to a restore, on any machine, that this process serves the lake, whether or not it has a worker just now. */
public final class ServingLock implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServingLock.class);
    private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(10);

    private final TenantConfig tenant;
    private @Nullable CatalogLock lock;
    private volatile @Nullable Thread keeper;

    public ServingLock(TenantConfig tenant) {
        this.tenant = tenant;
    }

    /** Holds the lock from now on, and takes it again whenever the catalog has been away. */
    public void keep() {
        keeper = Thread.ofVirtual().name("serving-" + tenant.name()).start(() -> {
            try {
                while (true) {
                    renew();
                    Thread.sleep(RENEWAL_INTERVAL);
                }
            } catch (InterruptedException _) {
                // The gateway is stopping.
            }
        });
    }

    public boolean isKept() {
        return keeper != null;
    }

    private void renew() {
        try {
            if (!(tenant.catalog() instanceof Catalog.File file) || Files.exists(file.path())) {
                require();
            }
        } catch (IOException | SQLException | SqlException e) {
            LOG.debug("tenant {}: cannot mark the lake as served: {}", tenant.name(), e.toString());
        }
    }

    /** Takes the lock unless it is held already. A restore that is under way makes it throw. */
    public synchronized void require() throws IOException, SQLException {
        if (lock != null && lock.isHeld()) {
            return;
        }
        release();
        lock = CatalogLock.tryTake(tenant.catalog(), CatalogLock.Purpose.SERVING)
                .orElseThrow(() -> new SqlException(
                                SqlState.CANNOT_CONNECT_NOW,
                                "the catalog of tenant \"%s\" is being restored".formatted(tenant.name()))
                        .withHint("Try again when the restore has finished."));
    }

    private synchronized void release() {
        try (CatalogLock _ = lock) {
            lock = null;
        } catch (IOException | SQLException e) {
            LOG.debug("tenant {}: cannot release the serving lock: {}", tenant.name(), e.toString());
        }
    }

    @Override
    public void close() {
        Thread thread = keeper;
        if (thread != null) {
            thread.interrupt();
        }
        release();
    }
}
