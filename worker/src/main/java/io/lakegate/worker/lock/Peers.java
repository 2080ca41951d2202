package io.lakegate.worker.lock;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this worker has heard from the others. It keeps their entries in the table. It is not thread-safe. */
final class Peers {
    private static final class Peer {
        final Map<Long, Entry> entries = new HashMap<>();
        Disclosure tells = Disclosure.NONE;
        Disclosure asks = Disclosure.ALL;

        @Nullable
        Long lapsedSince;
    }

    private final LockTable table;
    private final Map<Long, Peer> peers = new HashMap<>();

    Peers(LockTable table) {
        this.table = table;
    }

    void hear(LockLog.News news, long now) {
        if (!news.gone().isEmpty()
                || news.bulletins().stream()
                        .anyMatch(posted -> posted.bulletin().isWhole())) {
            table.releases.lostTrack();
        }
        for (LockLog.Posted posted : news.bulletins()) {
            Peer peer = peers.computeIfAbsent(posted.worker(), _ -> new Peer());
            Bulletin bulletin = posted.bulletin();
            remove(peer, bulletin.isWhole() ? List.copyOf(peer.entries.keySet()) : bulletin.removed());
            for (Entry entry : bulletin.added()) {
                if (peer.entries.putIfAbsent(entry.number(), entry) == null) {
                    table.add(entry);
                }
            }
            peer.tells = bulletin.tells();
            peer.asks = bulletin.asks();
            peer.lapsedSince = null;
        }
        news.gone().forEach(this::forget);
        peers.forEach((worker, peer) -> peer.lapsedSince =
                news.lapsed().contains(worker) ? Objects.requireNonNullElse(peer.lapsedSince, now) : null);
    }

    private void remove(Peer peer, List<Long> numbers) {
        for (long number : numbers) {
            Entry entry = peer.entries.remove(number);
            if (entry != null) {
                table.remove(entry);
            }
        }
    }

    private void forget(long worker) {
        Peer peer = peers.remove(worker);
        if (peer != null) {
            peer.entries.values().forEach(table::remove);
        }
    }

    void forgetAll() {
        List.copyOf(peers.keySet()).forEach(this::forget);
    }

    boolean isEmpty() {
        return peers.isEmpty();
    }

    List<Long> lapsedBefore(long time) {
        return peers.entrySet().stream()
                .filter(peer -> peer.getValue().lapsedSince != null && peer.getValue().lapsedSince - time < 0)
                .map(Map.Entry::getKey)
                .toList();
    }

    boolean allTell(Disclosure needed) {
        return peers.values().stream().allMatch(peer -> peer.tells.includes(needed));
    }

    /** What this worker must tell them. One that tells nothing may hold any lock without having asked. */
    Disclosure demand() {
        return peers.values().stream()
                .map(peer -> peer.tells == Disclosure.NONE ? Disclosure.ALL : peer.asks)
                .reduce(Disclosure.NONE, Disclosure::atLeast);
    }

    Stream<Entry> entries() {
        return peers.values().stream().flatMap(peer -> peer.entries.values().stream());
    }
}
