package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.util.Map;

/**
 * Lets the other connections go on after one statement's INTERNAL error, for which DuckDB invalidates the whole instance.
 * DuckDB itself goes on after such an error in binding or in a streamed result.
 *
 * <p>Its setting {@code disable_database_invalidation} would also let failed transactions commit and failed catalog files
 * be written. Each of these has a {@code ValidChecker}, which refers to an instance only to read that setting. So the
 * instance's own checker alone is given a second, empty instance, in which the setting is on.
 */
public final class Invalidation {
    /** DatabaseInstance is larger than the place of its checker, and that is within this many bytes of its start. */
    private static final int SEARCHED = 8192;

    // Of ValidChecker's fields, counted back from the reference: a std::string, and before it the flag.
    private static final int MESSAGE = 32;
    private static final int FLAG = 40;

    private static volatile long instance;

    /** The address of the checker's reference, or zero until {@link #defer} has found it. */
    private static volatile long reference;

    private Invalidation() {}

    /** Once in a process. It does nothing but on Linux. */
    public static void defer(Database database) {
        if (DuckLakeHooks.isSupported()) {
            instance = instanceOf(database);
            long empty = instanceOf(Database.open(Map.of("disable_database_invalidation", "true", "threads", "1")));
            reference = findReference();
            referTo(empty);
        }
    }

    /** The handle holds a shared_ptr to a DuckDB, which holds one to the DatabaseInstance. */
    private static long instanceOf(Database database) {
        return Memory.pointerAt(Memory.pointerAt(database.handle()));
    }

    /** It follows an empty string. */
    private static long findReference() {
        for (long at = instance + FLAG; at < instance + SEARCHED; at += Long.BYTES) {
            if (Memory.pointerAt(at) == instance
                    && CppString.isEmptyAt(at - MESSAGE)
                    && Memory.ALL.get(JAVA_BYTE, at - FLAG) == 0) {
                return at;
            }
        }
        throw new IllegalStateException("DuckDB's instance has no ValidChecker, so Lakegate does not know its build");
    }

    private static void referTo(long target) {
        JAVA_LONG.varHandle().setVolatile(Memory.ALL, reference, target);
    }

    /** After a FATAL error, or an INTERNAL one in a commit or rollback, shared state may be damaged, so DuckDB has its way. */
    static void follow(EngineException error, boolean endsTransaction) {
        if (isDeferred() && (error.is(ErrorKind.FATAL) || (error.is(ErrorKind.INTERNAL) && endsTransaction))) {
            referTo(instance);
        }
    }

    /** Whether DuckDB would have stopped by now. A new process should then take over, once the sessions can move. */
    public static boolean isDeferred() {
        return reference != 0 && Memory.ALL.get(JAVA_BYTE, reference - FLAG) != 0;
    }
}
