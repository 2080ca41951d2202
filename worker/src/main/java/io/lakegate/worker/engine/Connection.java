package io.lakegate.worker.engine;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.MappedSql;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A DuckDB connection. One thread uses it at a time, and any thread may {@link #interrupt} it.
 *
 * <p>It has one unfinished result at most: preparing or running anything ends the one before.
 */
public final class Connection implements AutoCloseable {
    /** For a thread that uses one. DuckDB recurses, and its limit on nesting assumes the 8 MB of a native thread. */
    public static final long STACK_SIZE = 16L << 20;

    private static final CFunction QUERY = new CFunction("duckdb_query");
    private static final CFunction INTERRUPT = new CFunction("duckdb_interrupt");
    private static final CFunction CONTEXT = new CFunction("duckdb_connection_get_client_context");
    private static final CFunction CONTEXT_ID = new CFunction("duckdb_client_context_get_connection_id");
    private static final CFunction DESTROY_CONTEXT = new CFunction("duckdb_destroy_client_context");
    private static final CFunction DISCONNECT = new CFunction("duckdb_disconnect");

    private static final Pattern READS = Pattern.compile("\\s*(?:SELECT|WITH|FROM)\\b");

    private static final AtomicInteger ALL_RUNNING = new AtomicInteger();
    private static final Set<String> BOUNDARIES = Set.of("BEGIN", "BEGIN READ ONLY", "COMMIT", "ROLLBACK");
    private static final ScopedValue<OpenTransaction> BINDING_IN = ScopedValue.newInstance();

    /** One that may write, from its BEGIN until its COMMIT or ROLLBACK has returned. */
    public static final class OpenTransaction {
        private volatile boolean ended;

        public boolean hasEnded() {
            return ended;
        }
    }

    private final long handle;
    private final BindingCalls bindingCalls;
    private final Set<Connection> inTransaction;
    private final Queue<Object> notes = new ConcurrentLinkedQueue<>();
    private final AtomicInteger running = new AtomicInteger();

    // DuckDB forgets an interrupt whenever a statement starts, so one that falls between two calls is kept here.
    private volatile boolean interrupted;
    private boolean shielded;
    private boolean owesRollback;
    private boolean begun;
    private volatile boolean closed;
    private long statementsRun;
    private @Nullable OpenTransaction transaction;
    private Consumer<String> observer = _ -> {};
    private Consumer<String> guard = _ -> {};

    Connection(long handle, BindingCalls bindingCalls, Set<Connection> inTransaction) {
        this.inTransaction = inTransaction;
        this.handle = handle;
        this.bindingCalls = bindingCalls;
    }

    /** Tells connections apart in a function's {@link ScalarFunctions.Batch}. */
    public long id() {
        return idOf(CONTEXT, handle);
    }

    static long idOf(CFunction contextOf, long owner) {
        try (CallMemory memory = new CallMemory()) {
            long slot = memory.slot(0);
            contextOf.call(owner, slot);
            long id = CONTEXT_ID.call(Memory.pointerAt(slot));
            DESTROY_CONTEXT.call(slot);
            return id;
        }
    }

    long handle() {
        return handle;
    }

    /** For the calls that bind or commit a statement. */
    long binding(String sql, LongSupplier call) {
        finishRollback();
        return transaction == null
                ? bindingCalls.track(sql, call)
                : ScopedValue.where(BINDING_IN, transaction).call(() -> bindingCalls.track(sql, call));
    }

    /** The transaction for which this thread is in {@link #binding}. */
    static @Nullable OpenTransaction bindingIn() {
        return BINDING_IN.isBound() ? BINDING_IN.get() : null;
    }

    /** Runs a statement that can be cancelled, and returns its count of rows. */
    public long count(Sql sql) {
        try (Prepared statement = prepare(sql);
                Result result = statement.start()) {
            return result.count();
        }
    }

    public void execute(@CompileTimeConstant String template, Fragment... fillings) {
        execute(Sql.of(template, fillings));
    }

    public Rows query(@CompileTimeConstant String template, Fragment... fillings) {
        return query(Sql.of(template, fillings));
    }

    /** Runs a query of our own whose result is small. */
    public Rows query(Sql query) {
        String sql = query.text();
        return outlastingShortage(sql, () -> {
            try (Prepared prepared = Prepared.of(this, admit(sql));
                    Result result = prepared.start()) {
                return new Rows(result);
            }
        });
    }

    /**
     * The same in one call, so that a scan of the lake is planned once and not twice. It is for quick queries: an
     * interrupt that comes just as this one starts takes effect only at its end.
     */
    public Rows quickQuery(Sql query) {
        String sql = query.text();
        return outlastingShortage(sql, () -> {
            admit(sql);
            countStatement();
            try (Result result = new Result(this)) {
                runInto(result, sql);
                return new Rows(result);
            }
        });
    }

    /** Parses and binds one statement, and runs nothing. */
    public Prepared prepare(Sql sql) {
        return Prepared.of(this, admit(sql.text()));
    }

    /** The same for a client's statement. */
    public Prepared prepare(MappedSql sql) {
        return Prepared.of(this, admit(sql.text()));
    }

    /**
     * For a statement that DuckDB's parser expands into several, as it does PIVOT: runs all but the last, and prepares
     * that. The caller makes sure that the text is one statement.
     */
    public Prepared prepareExpanding(MappedSql sql) {
        return Prepared.expanding(this, admit(sql.text()));
    }

    /** For one SELECT, which is bound only when it runs. Until then its columns and its parameters' types are unknown. */
    public Prepared prepareUnplanned(MappedSql query, int parameters) {
        return Prepared.unplanned(this, admit(query.text()), parameters);
    }

    private String admit(String sql) {
        checkInterrupt();
        guard.accept(sql);
        return sql;
    }

    private void runInto(Result result, String sql) {
        try (CallMemory memory = new CallMemory()) {
            long text = memory.string(sql);
            result.check(binding(sql, () -> QUERY.call(handle, text, result.address())));
            ran(sql);
        }
    }

    /** The observer is given the text of each statement that has run without an error, or begun to give rows. */
    public void afterEach(Consumer<String> newObserver) {
        observer = observer.andThen(newObserver);
    }

    /** The guard is given each text before DuckDB is, and refuses it by throwing. */
    public void beforeEach(Consumer<String> newGuard) {
        guard = newGuard;
    }

    void ran(String sql) {
        observer.accept(sql);
    }

    long statementsRun() {
        return statementsRun;
    }

    /** Whatever has DuckDB run a statement must count itself here, or the files that it writes go unnoticed. */
    void countRunning(int change) {
        running.addAndGet(change);
        ALL_RUNNING.addAndGet(change);
    }

    /** Whether any connection of this process has a statement under way. */
    public static boolean anyIsRunning() {
        return ALL_RUNNING.get() > 0;
    }

    boolean isRunning() {
        return running.get() > 0;
    }

    /** Keeps something until the transaction ends. Any thread may call it. */
    public void note(Object value) {
        notes.add(value);
    }

    public <T> List<T> notes(Class<T> type) {
        return notes.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** A COMMIT or ROLLBACK that fails ends the transaction too. */
    private void followTransaction(String sql) {
        begun = BOUNDARIES.contains(sql) ? sql.startsWith("BEGIN") : begun;
        switch (sql) {
            case "BEGIN READ ONLY" -> SnapshotHooks.began(this);
            case "BEGIN" -> {
                SnapshotHooks.began(this);
                inTransaction.add(this);
                transaction = transaction == null ? new OpenTransaction() : transaction;
            }
            case "COMMIT", "ROLLBACK" -> {
                SnapshotHooks.ending(this);
                inTransaction.remove(this);
                notes.clear();
            }
            default -> {}
        }
    }

    void countStatement() {
        if (closed) {
            throw EngineException.fatal("the connection is closed");
        }
        statementsRun++;
    }

    /** Runs short statements of our own, such as SET or COMMIT, to their end. An interrupt does not stop them. */
    public void execute(Sql statements) {
        String sql = statements.text();
        guard.accept(sql);
        countStatement();
        followTransaction(sql);
        shield(true);
        try (Result result = new Result(this)) {
            runInto(result, sql);
        } catch (EngineException e) {
            Invalidation.follow(e, BOUNDARIES.contains(sql));
            owesRollback |= e.is(ErrorKind.OUT_OF_MEMORY) && BOUNDARIES.contains(sql);
            boolean isInDoubt = sql.equals("COMMIT") && e.is(ErrorKind.OUT_OF_MEMORY);
            CommitOutcome outcome =
                    isInDoubt ? CommitOutcome.ofOutOfMemory(this::finishRollback) : CommitOutcome.NOT_COMMITTED;
            if (outcome != CommitOutcome.COMMITTED) {
                throw outcome == CommitOutcome.UNKNOWN ? EngineException.fatal("the commit ran out of memory") : e;
            }
        } finally {
            shield(false);
            if (!inTransaction.contains(this)) {
                transactionEnded();
            }
        }
    }

    /** The same for what is part of the connection and not of its session, so that no guard or observer may see it. */
    public void executeUnobserved(Sql sql) {
        Consumer<String> usualGuard = guard;
        Consumer<String> usualObserver = observer;
        guard = _ -> {};
        observer = _ -> {};
        try {
            execute(sql);
        } finally {
            guard = usualGuard;
            observer = usualObserver;
        }
    }

    /** With no memory left even ROLLBACK fails, and the transaction may stay open. True if it had. */
    private boolean finishRollback() {
        if (!owesRollback) {
            return false;
        }
        boolean wasOpen = true;
        try {
            rollBack(handle);
        } catch (EngineException e) {
            e.rethrowUnless(ErrorKind.TRANSACTION_CONTEXT);
            wasOpen = false;
        }
        owesRollback = false;
        return wasOpen;
    }

    static void rollBack(long handle) {
        send(handle, "ROLLBACK");
    }

    /** For a connection that may be DuckLake's own. */
    static void send(long handle, String sql) {
        try (CallMemory memory = new CallMemory()) {
            Result.discard(result -> QUERY.call(handle, memory.string(sql), result));
        }
    }

    private void transactionEnded() {
        if (transaction != null) {
            transaction.ended = true;
            transaction = null;
        }
    }

    /** Another's query may have all the memory for a moment. Outside a transaction, ours can simply be asked again. */
    private <T> T outlastingShortage(String sql, Supplier<T> query) {
        return MemoryWait.QUERY.retry(
                _ -> query.get(),
                e -> !begun
                        && e instanceof EngineException error
                        && error.has(Symptom.SHORTAGE)
                        && READS.matcher(sql).lookingAt());
    }

    /** DuckDB keeps an unfinished result's buffers and snapshot until the next statement. This frees them now. */
    public void abandonResult() {
        countStatement();
        // Even in a transaction that has failed, where this is refused, the old result is cleared first.
        runIgnoringErrors("SELECT 1");
    }

    private void runIgnoringErrors(String sql) {
        try (CallMemory memory = new CallMemory();
                Result result = new Result(this)) {
            QUERY.call(handle, memory.string(sql), result.address());
        }
    }

    /** Fails the running call, and every later one until {@link #clearInterrupt}. */
    public synchronized void interrupt() {
        interrupted = true;
        if (!shielded && !closed) {
            INTERRUPT.call(handle);
        }
    }

    /** Of the running statement, or negative if DuckDB cannot tell. Any thread may call it. */
    public synchronized int percentDone() {
        return closed ? -1 : (int) QueryProgress.percentOf(handle);
    }

    public synchronized void clearInterrupt() {
        interrupted = false;
    }

    /** For long loops outside the engine. */
    public void checkInterrupt() {
        if (interrupted) {
            throw EngineException.interrupted();
        }
    }

    private synchronized void shield(boolean on) {
        shielded = on;
    }

    /** Rolls an open transaction back. */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        inTransaction.remove(this);
        SnapshotHooks.ending(this);
        // DuckDB would do it in a destructor, where an error from a catalog that has gone aborts the process.
        runIgnoringErrors("ROLLBACK");
        DISCONNECT.destroy(handle);
        transactionEnded();
    }
}
