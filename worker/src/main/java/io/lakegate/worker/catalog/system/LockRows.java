package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.STATEMENT;

import io.lakegate.worker.lock.AdvisoryLocks;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.SystemSources;

/** pg_locks, which shows the advisory locks of this worker's sessions. */
final class LockRows {
    private LockRows() {}

    static void addTo(SystemSources sources, AdvisoryLocks locks) {
        RowList.source(
                sources,
                "pg_locks",
                "locktype database classid objid objsubid virtualtransaction pid mode granted fastpath",
                STATEMENT,
                (_, out) -> locks.claims()
                        .forEach(claim -> out.add(
                                "advisory",
                                Oids.DATABASE,
                                claim.lock().key() >>> Integer.SIZE,
                                Integer.toUnsignedLong((int) claim.lock().key()),
                                claim.lock().pair() ? 2 : 1,
                                claim.pid() + "/0",
                                claim.pid(),
                                claim.lock().mode(),
                                claim.granted(),
                                false)));
    }
}
