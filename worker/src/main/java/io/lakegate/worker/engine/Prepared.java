package io.lakegate.worker.engine;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/** A bound statement. DuckDB binds it again by itself when the schema or the parameters' types have changed. */
public final class Prepared implements AutoCloseable {
    private static final CFunction PREPARE = new CFunction("duckdb_prepare");
    private static final CFunction ERROR = new CFunction("duckdb_prepare_error");
    private static final CFunction DESTROY = new CFunction("duckdb_destroy_prepare");
    private static final CFunction PARAMETER_COUNT = new CFunction("duckdb_nparams");
    private static final CFunction PARAMETER_TYPE = new CFunction("duckdb_param_logical_type");
    private static final CFunction COLUMN_COUNT = new CFunction("duckdb_prepared_statement_column_count");
    private static final CFunction COLUMN_NAME = new CFunction("duckdb_prepared_statement_column_name");
    private static final CFunction COLUMN_TYPE = new CFunction("duckdb_prepared_statement_column_logical_type");
    private static final CFunction PENDING = new CFunction("duckdb_pending_prepared_streaming");
    private static final CFunction EXECUTE_PENDING = new CFunction("duckdb_execute_pending");
    private static final CFunction DESTROY_PENDING = new CFunction("duckdb_destroy_pending");
    private static final CFunction EXTRACT = new CFunction("duckdb_extract_statements");
    private static final CFunction EXTRACT_ERROR = new CFunction("duckdb_extract_statements_error");
    private static final CFunction PREPARE_EXTRACTED = new CFunction("duckdb_prepare_extracted_statement");
    private static final CFunction DESTROY_EXTRACTED = new CFunction("duckdb_destroy_extracted");
    private static final CFunction STATEMENT_TYPE = new CFunction("duckdb_prepared_statement_type");
    private static final int CREATE_STATEMENT = 7;

    private final Connection connection;
    private final String sql;
    private final long preparedAt;
    private long handle;

    private Prepared(Connection connection, String sql, long handle) {
        this.sql = sql;
        this.connection = connection;
        this.handle = handle;
        preparedAt = connection.statementsRun();
    }

    static Prepared of(Connection connection, String sql) {
        try (CallMemory memory = new CallMemory()) {
            long text = memory.string(sql);
            return made(connection, sql, slot -> PREPARE.call(connection.handle(), text, slot));
        }
    }

    /** DuckDB puts off a table function whose argument is a parameter, and query() takes its text as one. */
    static Prepared unplanned(Connection connection, String query, int parameters) {
        List<Sql> mentioned = IntStream.rangeClosed(0, parameters)
                .<Sql>mapToObj(n -> n == 0 ? Sql.number(0) : new Sql.Parameter(n))
                .toList();
        Sql last = new Sql.Parameter(parameters + 1);
        Sql wrapper = Sql.of("WITH \"@unused\" AS (SELECT $1) FROM system.main.query($2)", Sql.list(mentioned), last);
        try (CallMemory memory = new CallMemory();
                Value argument = Value.ofText(query)) {
            long text = memory.string(wrapper.text());
            Prepared prepared = made(connection, query, slot -> PREPARE.call(connection.handle(), text, slot));
            argument.bindTo(prepared, parameters + 1);
            return prepared;
        }
    }

    static Prepared expanding(Connection connection, String sql) {
        try (CallMemory memory = new CallMemory()) {
            long slot = memory.slot(0);
            long count = EXTRACT.call(connection.handle(), memory.string(sql), slot);
            long statements = Memory.pointerAt(slot);
            try {
                if (count == 0) {
                    throw EngineException.of(Memory.string(EXTRACT_ERROR.call(statements)));
                }
                // A PIVOT is preceded by a CREATE TYPE. If it is part of a write, a first and a last statement
                // guard the transaction too, and the client's own is the last but one.
                long own = count - 1;
                boolean guarded = false;
                for (long i = 0; i < count; i++) {
                    if (i != own) {
                        try (Prepared other = extracted(connection, "", statements, i)) {
                            boolean creates = (int) STATEMENT_TYPE.call(other.handle) == CREATE_STATEMENT;
                            guarded |= i == 0 && !creates;
                            own = i == 1 && guarded && creates && count > 3 ? count - 2 : own;
                            other.start().close();
                        }
                    }
                }
                return extracted(connection, sql, statements, own);
            } finally {
                DESTROY_EXTRACTED.call(slot);
            }
        }
    }

    private static Prepared extracted(Connection connection, String sql, long statements, long index) {
        return made(
                connection, sql, slot -> PREPARE_EXTRACTED.call(connection.handle(), statements, index, slot, 0, 0));
    }

    private static Prepared made(Connection connection, String sql, LongUnaryOperator prepareInto) {
        try (CallMemory memory = new CallMemory()) {
            long slot = memory.slot(0);
            long state = connection.binding(sql, () -> prepareInto.applyAsLong(slot));
            long handle = Memory.pointerAt(slot);
            if (!CFunction.succeeded(state)) {
                String report = Memory.string(ERROR.call(handle));
                DESTROY.call(slot);
                throw EngineException.ofStatement(report);
            }
            return new Prepared(connection, sql, handle);
        }
    }

    /** Whether the connection has run nothing since this was prepared. */
    public boolean isFresh() {
        return preparedAt == connection.statementsRun();
    }

    long handle() {
        return handle;
    }

    /** The types that DuckDB inferred, in order. One that it could not infer has the id INVALID. */
    public List<DuckType> parameterTypes() {
        DuckType[] types = new DuckType[(int) PARAMETER_COUNT.call(handle)];
        Arrays.setAll(types, i -> LogicalTypes.take(PARAMETER_TYPE.call(handle, i + 1L)));
        return List.of(types);
    }

    /** The result's columns. While a parameter's type is open, there may be just one, with the id INVALID. */
    public List<DuckType.Field> columns() {
        return LogicalTypes.fields(handle, COLUMN_COUNT, COLUMN_NAME, COLUMN_TYPE);
    }

    /** Runs with the values last bound, until the first rows are ready. A statement that is no query runs whole. */
    public Result start() {
        return start(_ -> {}, () -> {});
    }

    /**
     * @param planningFailed is given an error that came from planning, and not from running
     * @param planned runs once the statement has its view of each database
     */
    public Result start(Consumer<? super EngineException> planningFailed, Runnable planned) {
        connection.checkInterrupt();
        connection.countStatement();
        try (CallMemory memory = new CallMemory()) {
            long slot = memory.slot(0);
            Result result = new Result(connection);
            try {
                long state = connection.binding(sql, () -> PENDING.call(handle, slot));
                long pending = Memory.pointerAt(slot);
                if (!CFunction.succeeded(state)) {
                    EngineException error = Pending.error(pending);
                    planningFailed.accept(error);
                    throw error;
                }
                planned.run();
                connection.checkInterrupt();
                Pending.runUntilReady(pending);
                result.check(EXECUTE_PENDING.call(pending, result.address()));
                connection.ran(sql);
                return result;
            } catch (RuntimeException e) {
                result.close();
                throw e;
            } finally {
                DESTROY_PENDING.call(slot);
            }
        }
    }

    @Override
    public void close() {
        DESTROY.destroy(handle);
        handle = 0;
    }
}
