package io.lakegate.worker.lock;

import io.lakegate.worker.lake.CatalogServer;
import io.lakegate.worker.lock.LockLog.News;
import io.lakegate.worker.lock.LockLog.Posted;
import io.lakegate.worker.lock.LockLog.Standing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Stands for the catalog's table of bulletins, which it keeps in their stored form. */
final class MemoryLockLogs {
    private record Stored(long position, long worker, String text) {}

    private final List<Stored> rows = new ArrayList<>();
    private final Set<Long> leases = new HashSet<>();
    private long counter;

    final class Link implements LockLog {
        private final Set<Long> known = new HashSet<>();
        private long self = newId();
        private long read;
        private boolean isCut;
        volatile int posts;

        /** The server ends the lease, and the worker cannot reach it. */
        void cut() {
            synchronized (rows) {
                isCut = true;
                leases.remove(self);
            }
        }

        void mend() {
            synchronized (rows) {
                isCut = false;
            }
        }

        private void reach() {
            if (isCut) {
                throw CatalogServer.unreachable("The test has cut the link.", null);
            }
        }

        @Override
        public void lease() {
            synchronized (rows) {
                reach();
                leases.add(self);
            }
        }

        @Override
        public News exchange(Bulletin bulletin) {
            synchronized (rows) {
                reach();
                if (bulletin != null && (known.add(self) || hasRows(self, 0))) {
                    rows.removeIf(row -> bulletin.isWhole() && row.worker() == self);
                    rows.add(new Stored(++counter, self, bulletin.encode()));
                    posts++;
                }
                List<Posted> bulletins = rows.stream()
                        .filter(row -> row.position() > read && row.worker() != self)
                        .map(row -> new Posted(row.worker(), Bulletin.decode(row.text())))
                        .toList();
                read = counter;
                bulletins.forEach(posted -> known.add(posted.worker()));
                Set<Long> gone = new HashSet<>();
                Set<Long> lapsed = new HashSet<>(known);
                lapsed.removeAll(leases);
                known.stream().filter(worker -> !hasRows(worker, 0)).forEach(gone::add);
                Standing standing =
                        gone.remove(self) ? Standing.EVICTED : lapsed.remove(self) ? Standing.LAPSED : Standing.LEASED;
                return new News(bulletins, gone, lapsed, standing);
            }
        }

        @Override
        public void evict(long worker) {
            synchronized (rows) {
                reach();
                if (!leases.contains(worker) && !hasRows(worker, read)) {
                    rows.removeIf(row -> row.worker() == worker);
                }
            }
        }

        @Override
        public void leave() {
            synchronized (rows) {
                rows.removeIf(row -> !isCut && row.worker() == self);
                leases.remove(self);
                known.clear();
                self = newId();
                read = 0;
            }
        }
    }

    private long newId() {
        synchronized (rows) {
            return ++counter;
        }
    }

    private boolean hasRows(long worker, long after) {
        return rows.stream().anyMatch(row -> row.worker() == worker && row.position() > after);
    }
}
