package io.lakegate.worker.lock;

import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.schema.Oids;
import org.jspecify.annotations.Nullable;

/** A lock in the terms of pg_locks. */
public record LockTag(
        String type,
        String mode,
        @Nullable Long relation,
        @Nullable Long classId,
        @Nullable Long objectId,
        @Nullable Long subId) {
    static LockTag of(Lock lock) {
        String mode = nameOf(lock.mode());
        long object = lock.object();
        long high = object >>> Integer.SIZE;
        long low = Integer.toUnsignedLong((int) object);
        return switch (lock.space()) {
            case RELATION -> new LockTag("relation", mode, object, null, null, null);
            case ROWS -> new LockTag("tuple", mode, object, null, null, null);
            case KEYS -> new LockTag("transactionid", mode, high, null, null, null);
            case FILES -> new LockTag("extend", mode, object, null, null, null);
            case OBJECT -> new LockTag("object", mode, null, high, low, 0L);
            case ADVISORY ->
                new LockTag("advisory", mode, null, high, low, lock.ranges().first(0));
        };
    }

    public static String nameOf(LockMode mode) {
        return switch (mode) {
            case ACCESS_SHARE -> "AccessShareLock";
            case ROW_SHARE -> "RowShareLock";
            case ROW_EXCLUSIVE -> "RowExclusiveLock";
            case SHARE_UPDATE_EXCLUSIVE -> "ShareUpdateExclusiveLock";
            case SHARE -> "ShareLock";
            case SHARE_ROW_EXCLUSIVE -> "ShareRowExclusiveLock";
            case EXCLUSIVE -> "ExclusiveLock";
            case ACCESS_EXCLUSIVE -> "AccessExclusiveLock";
        };
    }

    /** As in the detail of a deadlock. */
    String describe() {
        String table = "relation %d of database %d".formatted(relation, Oids.DATABASE);
        return mode + " on "
                + switch (type) {
                    case "relation" -> table;
                    case "tuple" -> "tuple of " + table;
                    case "transactionid" -> "key of " + table;
                    case "extend" -> "extension of " + table;
                    case "advisory" -> "advisory lock [%d,%d,%d,%d]".formatted(Oids.DATABASE, classId, objectId, subId);
                    default -> "object %d of class %d of database %d".formatted(objectId, classId, Oids.DATABASE);
                };
    }
}
