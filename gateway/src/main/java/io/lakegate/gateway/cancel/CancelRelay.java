package io.lakegate.gateway.cancel;

import io.lakegate.config.Catalog;
import io.lakegate.config.Config;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.PostgresCatalog;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client cancels on a new connection, which a load balancer may give to any gateway. This passes such a request to
 * the gateways that share the tenant's PostgreSQL catalog.
 *
 * <p>Anyone can send one, without a login. A key that no gateway knows keeps its place among the waiting for the whole
 * wait, so the number of places is also the rate at which such keys reach a catalog.
 */
public final class CancelRelay {
    private static final int WAIT_MILLIS = 2000;
    private static final int MOST_WAITING = 512;
    private static final int MOST_WAITING_FROM_ONE_ADDRESS = 64;

    private final Supplier<Config> config;
    private final Map<PostgresCatalog.Login, CancelChannel> channels = new ConcurrentHashMap<>();
    private final Map<InetAddress, Integer> waitingFrom = new HashMap<>();
    private final Counter delivered;
    private final Counter unanswered;
    private final Counter dropped;
    private int waiting;

    public CancelRelay(Supplier<Config> config, MeterRegistry registry) {
        this.config = config;
        delivered = counter(registry, "delivered");
        unanswered = counter(registry, "unanswered");
        dropped = counter(registry, "dropped");
    }

    private static Counter counter(MeterRegistry registry, String outcome) {
        return Counter.builder("lakegate.relayed.cancels")
                .description("Cancel requests for sessions that this gateway does not have")
                .tag("outcome", outcome)
                .register(registry);
    }

    /** Lets other gateways cancel a session's statements until it is gone. The action may block briefly. */
    public void offer(@Nullable TenantConfig tenant, CancelKey key, Runnable cancel, CompletableFuture<?> gone) {
        Optional.ofNullable(tenant)
                .flatMap(this::channel)
                .ifPresent(channel -> channel.offer(key.digest(), cancel, gone));
    }

    /** Completes once the session's gateway has acted, so that the client's next statement is safe, or none has. */
    public CompletableFuture<Void> pass(CancelKey key, InetAddress from) {
        List<CancelChannel> candidates = config.get().tenants().values().stream()
                .filter(tenant -> key.mayBelongTo(tenant.name()))
                .flatMap(tenant -> channel(tenant).stream())
                .distinct()
                .toList();
        if (candidates.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        if (!takePlace(from)) {
            dropped.increment();
            return CompletableFuture.completedFuture(null);
        }
        CompletableFuture<Boolean> answered =
                new CompletableFuture<Boolean>().completeOnTimeout(false, WAIT_MILLIS, TimeUnit.MILLISECONDS);
        candidates.forEach(channel -> channel.ask(key.digest(), answered));
        return answered.thenAccept(found -> {
            leavePlace(from);
            (found ? delivered : unanswered).increment();
        });
    }

    /** A pooler gives a listening connection to other clients, and drops its notifications. */
    private Optional<CancelChannel> channel(TenantConfig tenant) {
        if (!(tenant.catalog() instanceof Catalog.Postgres server) || server.viaPgBouncer()) {
            return Optional.empty();
        }
        CancelChannel channel =
                channels.computeIfAbsent(PostgresCatalog.Login.of(server), _ -> new CancelChannel(server));
        channel.use(server);
        return Optional.of(channel);
    }

    private synchronized boolean takePlace(InetAddress from) {
        if (waiting >= MOST_WAITING || waitingFrom.getOrDefault(from, 0) >= MOST_WAITING_FROM_ONE_ADDRESS) {
            return false;
        }
        waiting++;
        waitingFrom.merge(from, 1, Integer::sum);
        return true;
    }

    private synchronized void leavePlace(InetAddress from) {
        waiting--;
        waitingFrom.computeIfPresent(from, (_, count) -> count == 1 ? null : count - 1);
    }
}
