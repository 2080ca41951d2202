package io.lakegate.worker.sql.schema;

import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * How OIDs are given out. A lake's object has a range of them that follows from DuckLake's id, so that they are the same
 * in every worker and after a restart.
 */
public final class Oids {
    public static final long BOOTSTRAP_ROLE = 10;
    public static final long DATABASE_OWNER = 6171;
    public static final long PG_CATALOG = 11;
    public static final long PUBLIC = 2200;
    public static final long INFORMATION_SCHEMA = 13_000;
    public static final long DEFAULT_TABLESPACE = 1663;
    public static final long DATABASE = 16_384;

    public static final long TEMPORARY_SCHEMA = 16_386;
    public static final long DELTA_SCHEMA = 16_387;

    private static final long STRIDE = 16;
    private static final long FIRST_LAKE = 16_400;
    private static final long FIRST_DECLARED = 800_000_000;
    private static final long FIRST_DELTA = 1_600_000_000;
    private static final long FIRST_SESSION = 2_000_000_000;
    private static final long SESSION_OBJECTS = 9_000_000;

    private Oids() {}

    /** For a schema, table or view, which DuckLake numbers from one counter. */
    public static long ofLake(long id) {
        return FIRST_LAKE + id * STRIDE;
    }

    public static long lakeId(long oid) {
        return (oid - FIRST_LAKE) / STRIDE;
    }

    public static boolean isOfSession(long oid) {
        return oid >= FIRST_SESSION && oid < FIRST_SESSION + SESSION_OBJECTS * STRIDE;
    }

    /** Delta tables have no numbers, so the name decides. A later attempt is for a name whose OID is taken. */
    public static long ofDelta(String name, int attempt) {
        return FIRST_DELTA
                + Math.floorMod((long) name.hashCode() + attempt, (FIRST_SESSION - FIRST_DELTA) / STRIDE) * STRIDE;
    }

    /** Roles have a catalog of their own, so these may be any other object's too. */
    static long ofRole(String name) {
        return FIRST_LAKE
                + Math.floorMod(
                        UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8))
                                .getLeastSignificantBits(),
                        FIRST_SESSION);
    }

    /** For an object that is temporary, or not committed yet. */
    public static long ofSession(long number) {
        return FIRST_SESSION + number % SESSION_OBJECTS * STRIDE;
    }

    /**
     * For a table's first constraint or index. DuckLake has no id for these, and transactions that cannot see each
     * other's choices must still differ, so it is drawn by lot and then stored.
     */
    public static long anyDeclared() {
        return ThreadLocalRandom.current().nextLong(FIRST_DECLARED / STRIDE, FIRST_DELTA / STRIDE) * STRIDE;
    }

    public static long declaredAfter(long oid) {
        return oid + STRIDE < FIRST_DELTA ? oid + STRIDE : FIRST_DECLARED;
    }

    /** A row of pg_constraint, whose range begins with its index. */
    public static long constraint(long index) {
        return index + 4;
    }

    public static long arrayType(long relation) {
        return relation + 1;
    }

    public static long rowType(long relation) {
        return relation + 2;
    }

    /** A view's row in pg_rewrite. */
    public static long rule(long view) {
        return view + 3;
    }
}
