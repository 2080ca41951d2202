package io.lakegate.gateway.control;

import io.lakegate.config.Catalog;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The logins that SQL has made, in memory, so that no client waits for the control database. A thread keeps them current. */
public final class SqlLogins implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SqlLogins.class);
    private static final Duration BETWEEN_READS = Duration.ofMillis(500);
    private static final Duration FIRST_READ = Duration.ofSeconds(3);

    private final Supplier<Catalog> location;
    private final LoginTable table;
    private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("control-database").daemon().factory());
    private volatile Map<String, List<LoginRow>> byName = Map.of();
    private volatile boolean unreachable;
    private volatile Runnable whenChanged = () -> {};
    private long revision;
    private Instant nextExpiry = Instant.MAX;

    public SqlLogins(Supplier<Catalog> location) {
        this.location = location;
        table = new LoginTable(new ControlDatabase(location));
    }

    /**
     * Waits briefly for the first reading.
     *
     * @param listener runs after logins have changed or expired
     */
    public void start(Runnable listener) {
        whenChanged = listener;
        CompletableFuture.runAsync(this::refresh, reader)
                .completeOnTimeout(null, FIRST_READ.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        Future<?> _ = reader.scheduleWithFixedDelay(
                this::refresh, BETWEEN_READS.toMillis(), BETWEEN_READS.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** One for each tenant that has the name, in the order of the tenants' names. */
    public List<LoginRow> named(String name) {
        return byName.getOrDefault(name, List.of());
    }

    public Optional<LoginRow> find(String tenant, String name) {
        return named(name).stream().filter(row -> row.tenant().equals(tenant)).findFirst();
    }

    /** Whether the last reading failed, so that these logins may be out of date. */
    public boolean isUnreachable() {
        return unreachable;
    }

    /** It blocks until the change is committed, and holds on this gateway. So does {@link #remove}. */
    public void put(LoginRow login, boolean keepsPassword) throws SQLException {
        table.put(login, keepsPassword);
        refresh();
    }

    public void remove(String tenant, String id) throws SQLException {
        table.remove(tenant, id);
        refresh();
    }

    private synchronized void refresh() {
        if (reader.isShutdown()) {
            return;
        }
        boolean changed = read();
        if (changed || !nextExpiry.isAfter(Instant.now())) {
            Instant now = Instant.now();
            nextExpiry = byName.values().stream()
                    .flatMap(List::stream)
                    .flatMap(row -> Stream.ofNullable(row.validUntil()))
                    .filter(now::isBefore)
                    .min(Comparator.naturalOrder())
                    .orElse(Instant.MAX);
            whenChanged.run();
        }
    }

    private boolean read() {
        try {
            LoginTable.Reading reading = table.read(revision);
            boolean changed = reading.revision() != revision;
            if (changed) {
                revision = reading.revision();
                byName = reading.rows().stream().collect(Collectors.groupingBy(LoginRow::name));
            }
            if (unreachable) {
                LOG.info("The control database answers again.");
            }
            unreachable = false;
            return changed;
        } catch (SQLException e) {
            if (!unreachable) {
                LOG.warn(
                        "Users made by SQL cannot log in, because the control database ({}) cannot be read: {}",
                        location.get().describe(),
                        e.getMessage());
            }
            unreachable = true;
            return false;
        }
    }

    /** It does not wait for a database that hangs. */
    @Override
    public void close() {
        if (!reader.isShutdown()) {
            reader.execute(table.database()::close);
            reader.shutdown();
        }
    }
}
