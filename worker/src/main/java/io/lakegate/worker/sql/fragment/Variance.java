package io.lakegate.worker.sql.fragment;

/** How much it matters how often DuckDB evaluates a piece of SQL. Each level includes those before it. */
public enum Variance {
    NONE,
    /** DuckDB evaluates it for each row, but it only reads, as {@code current_setting} does. */
    READS_STATE,
    /** Each evaluation draws a new value. */
    DRAWS,
    /** It moves a sequence or takes a lock, so it must run even if nothing reads its value. */
    HAS_EFFECT;

    /** For one of DuckDB's own functions or of Lakegate's in Java, which {@code pg_proc} does not describe. */
    public static Variance ofFunction(String name) {
        return switch (name) {
            case "random", "uuid", "gen_random_uuid", "uuidv4", "uuidv7", "clock_timestamp", "clock_micros" -> DRAWS;
            case "nextval", "setval" -> HAS_EFFECT;
            default -> isAdvisoryLock(name) ? HAS_EFFECT : NONE;
        };
    }

    public static boolean isAdvisoryLock(String function) {
        return function.startsWith("pg_advisory_") || function.startsWith("pg_try_advisory_");
    }

    public boolean isAtLeast(Variance other) {
        return compareTo(other) >= 0;
    }

    public Variance and(Variance other) {
        return isAtLeast(other) ? this : other;
    }
}
