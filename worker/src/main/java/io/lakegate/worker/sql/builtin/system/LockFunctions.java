package io.lakegate.worker.sql.builtin.system;

import io.lakegate.worker.sql.rules.AdvisoryLock;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RowChoice;
import io.lakegate.worker.sql.rules.RuleBook;
import java.util.List;

/** The pg_advisory and pg_try_advisory functions. */
final class LockFunctions {
    private static final String VOID = "";

    private LockFunctions() {}

    static void addTo(RuleBook rules) {
        for (boolean shared : List.of(false, true)) {
            String mode = shared ? "_shared" : "";
            for (boolean forTransaction : List.of(false, true)) {
                String name = (forTransaction ? "advisory_xact_lock" : "advisory_lock") + mode;
                rules.eachTime("pg_" + name, arguments -> {
                    arguments.backend().locks().lock(named(arguments, shared), forTransaction);
                    return VOID;
                });
                rules.eachTime("pg_try_" + name, a -> a.backend().locks().tryLock(named(a, shared), forTransaction));
            }
            rules.eachTime("pg_advisory_unlock" + mode, a -> a.backend().locks().unlock(named(a, shared)));
        }
        rules.define(RowChoice.IS_FREE);
        rules.define(RowChoice.CHOOSE);
        JavaCall blockers = rules.define(JavaCall.eachTime(
                "pg_blocking_pids", a -> a.backend().locks().blockers(a.int4(0)).toString()));
        // A volatile function's result is text, and DuckDB reads a list as Java prints it.
        rules.add("pg_blocking_pids(int4)", blockers::apply);
        rules.eachTime("pg_advisory_unlock_all", arguments -> {
            arguments.backend().locks().unlockAll();
            return VOID;
        });
    }

    private static AdvisoryLock named(Arguments arguments, boolean shared) {
        return arguments.count() == 1
                ? new AdvisoryLock(arguments.integer(0), false, shared)
                : new AdvisoryLock(arguments.integer(0) << 32 | (arguments.integer(1) & 0xffff_ffffL), true, shared);
    }
}
