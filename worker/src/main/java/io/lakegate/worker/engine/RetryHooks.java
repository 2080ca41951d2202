package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link LinkedCall}s that tell whether DuckLake tries a commit again, and which commit it has left unfinished. */
public final class RetryHooks {
    private static final Logger LOG = LoggerFactory.getLogger(RetryHooks.class);

    /** {@code DuckLakeTransaction::RetryOnError(const string &)} */
    private static final String RETRY =
            "_ZN6duckdb19DuckLakeTransaction12RetryOnErrorERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";

    /** {@code DuckLakeTransaction::ChangesMade()}, with which a commit starts. */
    private static final String STARTS = "_ZNK6duckdb19DuckLakeTransaction11ChangesMadeEv";

    /** {@code DuckLakeTransaction::SetRequiresNewInlinedTable(bool)}, with which it ends. */
    private static final String ENDS = "_ZN6duckdb19DuckLakeTransaction26SetRequiresNewInlinedTableEb";

    /** {@code DuckLakeTransaction::GetConnection()}. A C++ connection is also the C API's. */
    static final String CONNECTION = "_ZN6duckdb19DuckLakeTransaction13GetConnectionEv";

    private final AtomicLong unfinished = new AtomicLong();
    private final ThreadLocal<Long> unfinishedRead = ThreadLocal.withInitial(() -> 0L);
    private final Predicate<String> alsoRetried;
    private final CFunction retry;
    private final CFunction starts;
    private final CFunction ends;
    private final CFunction connection;

    /**
     * Once in a process, after DuckDB has loaded the extension.
     *
     * @param alsoRetried is given the error of a commit that has been rolled back. It may wait, but not throw
     */
    public RetryHooks(Path extension, Predicate<String> alsoRetried) {
        this.alsoRetried = alsoRetried;
        connection = new CFunction(LinkedCall.of(extension, CONNECTION).original());
        retry = hook(extension, RETRY, "retry");
        ends = hook(extension, ENDS, "ends");
        starts = hook(extension, STARTS, "starts");
    }

    private CFunction hook(Path extension, String name, String method) {
        LinkedCall call = LinkedCall.of(extension, name);
        call.redirect(CFunction.upcall(
                MethodHandles.lookup(), this, method, FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG)));
        return new CFunction(call.original());
    }

    long retry(long message, long unused) {
        return alsoRetried.test(CppString.text(message)) ? 1 : retry.callByte(message);
    }

    long starts(long transaction, long unused) {
        int hasChanges = starts.callByte(transaction);
        if (hasChanges != 0) {
            unfinished.set(transaction);
        } else {
            endLastRead();
            unfinishedRead.set(transaction);
        }
        return hasChanges;
    }

    /** If this thread's last transaction without changes failed to commit, it may still hold the catalog's open. */
    private void endLastRead() {
        long transaction = unfinishedRead.get();
        if (transaction != 0) {
            try {
                Connection.rollBack(connection.call(transaction));
            } catch (EngineException e) {
                LOG.debug("Cannot roll back a transaction that has only read", e);
            }
        }
    }

    long ends(long transaction, long flag) {
        unfinished.compareAndSet(transaction, 0);
        if (unfinishedRead.get() == transaction) {
            unfinishedRead.set(0L);
        }
        return ends.call(transaction, flag);
    }

    /**
     * Sends ROLLBACK on the catalog connection of the last commit that failed, which DuckLake never frees. No other
     * commit may be under way. It throws also if that connection has no transaction.
     */
    public void rollBackUnfinished() {
        long transaction = unfinished.get();
        if (transaction != 0) {
            Connection.rollBack(connection.call(transaction));
        }
    }
}
