package io.lakegate.worker.engine;

import java.lang.invoke.MethodHandles;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.LongStream;

/** A table function of one text argument, whose rows Java gives. Only the columns that a query needs are asked for. */
public final class TableFunction {
    private static final CFunction CREATE = new CFunction("duckdb_create_table_function");
    private static final CFunction DESTROY = new CFunction("duckdb_destroy_table_function");
    private static final CFunction SET_NAME = new CFunction("duckdb_table_function_set_name");
    private static final CFunction ADD_PARAMETER = new CFunction("duckdb_table_function_add_parameter");
    private static final CFunction SET_INFO = new CFunction("duckdb_table_function_set_extra_info");
    private static final CFunction SET_BIND = new CFunction("duckdb_table_function_set_bind");
    private static final CFunction SET_INIT = new CFunction("duckdb_table_function_set_init");
    private static final CFunction SET_BODY = new CFunction("duckdb_table_function_set_function");
    private static final CFunction PROJECT = new CFunction("duckdb_table_function_supports_projection_pushdown");
    private static final CFunction REGISTER = new CFunction("duckdb_register_table_function");
    private static final CFunction BIND_INFO = new CFunction("duckdb_bind_get_extra_info");
    private static final CFunction BIND_CONTEXT = new CFunction("duckdb_table_function_get_client_context");
    private static final CFunction PARAMETER = new CFunction("duckdb_bind_get_parameter");
    private static final CFunction IS_NULL = new CFunction("duckdb_is_null_value");
    private static final CFunction TEXT_OF = new CFunction("duckdb_get_varchar");
    private static final CFunction DESTROY_VALUE = new CFunction("duckdb_destroy_value");
    private static final CFunction ADD_COLUMN = new CFunction("duckdb_bind_add_result_column");
    private static final CFunction SET_CARDINALITY = new CFunction("duckdb_bind_set_cardinality");
    private static final CFunction SET_BIND_DATA = new CFunction("duckdb_bind_set_bind_data");
    private static final CFunction BIND_ERROR = new CFunction("duckdb_bind_set_error");
    private static final CFunction INIT_INFO = new CFunction("duckdb_init_get_extra_info");
    private static final CFunction BIND_DATA = new CFunction("duckdb_init_get_bind_data");
    private static final CFunction COLUMN_COUNT = new CFunction("duckdb_init_get_column_count");
    private static final CFunction COLUMN_INDEX = new CFunction("duckdb_init_get_column_index");
    private static final CFunction SET_INIT_DATA = new CFunction("duckdb_init_set_init_data");
    private static final CFunction INIT_ERROR = new CFunction("duckdb_init_set_error");
    private static final CFunction RUN_INFO = new CFunction("duckdb_function_get_extra_info");
    private static final CFunction INIT_DATA = new CFunction("duckdb_function_get_init_data");
    private static final CFunction RUN_ERROR = new CFunction("duckdb_function_set_error");

    /** The objects that DuckDB refers to, by the numbers that stand for them there. */
    private static final Map<Long, Object> LENT = new ConcurrentHashMap<>();

    private static final AtomicLong NUMBERS = new AtomicLong();
    private static final long BIND = CFunction.callback(MethodHandles.lookup(), "bind");
    private static final long INIT = CFunction.callback(MethodHandles.lookup(), "init");
    private static final long RUN = CFunction.callback(MethodHandles.lookup(), "run");
    private static final long RELEASE = CFunction.callback(MethodHandles.lookup(), "release");

    /** Some rows, at least one. */
    public sealed interface Slice permits Vectors, OwnedChunk {
        int size();

        /** Fills a chunk of DuckDB's with the columns that were asked for. */
        void copyTo(List<Integer> wanted, long chunk);
    }

    /** It has a vector for each column that was asked for, and no other. */
    public record Vectors(int size, List<OwnedVector> columns) implements Slice {
        @Override
        public void copyTo(List<Integer> wanted, long chunk) {
            for (int i = 0; i < columns.size(); i++) {
                columns.get(i).copyTo(Chunk.VECTOR.call(chunk, i), size);
            }
        }
    }

    private record Scan(List<Integer> columns, Iterator<Slice> slices) {}

    /** @param scan given the indexes of columns, each time that the statement runs */
    public record Table(List<DuckType.Field> columns, long estimate, Function<List<Integer>, List<Slice>> scan) {}

    public interface Binder {
        /** The connection is the {@link Connection#id} of the one whose statement is being bound. */
        Table bind(long connection, String argument);
    }

    private record Definition(Binder binder, Function<Throwable, String> describe) {}

    private TableFunction() {}

    /** What the function throws becomes the statement's error, with the text that {@code describe} gives it. */
    public static void register(
            Connection connection, String name, Binder binder, Function<Throwable, String> describe) {
        long function = CREATE.call(0);
        try (CallMemory memory = new CallMemory()) {
            SET_NAME.call(function, memory.string(name));
            TypeHandles.with(DuckType.of(DuckType.Id.VARCHAR), type -> ADD_PARAMETER.call(function, type));
            SET_INFO.call(function, lend(new Definition(binder, describe)), RELEASE);
            SET_BIND.call(function, BIND);
            SET_INIT.call(function, INIT);
            SET_BODY.call(function, RUN);
            PROJECT.call(function, 1);
            if (!CFunction.succeeded(REGISTER.call(connection.handle(), function))) {
                throw new IllegalStateException("DuckDB refuses the function " + name);
            }
        } finally {
            DESTROY.destroy(function);
        }
    }

    private static long lend(Object object) {
        long number = NUMBERS.incrementAndGet();
        LENT.put(number, object);
        return number;
    }

    private static Object lent(long number) {
        return Objects.requireNonNull(LENT.get(number));
    }

    static long release(long number, long unused, long alsoUnused) {
        LENT.remove(number);
        return 0;
    }

    static long bind(long info, long unused, long alsoUnused) {
        Definition definition = (Definition) lent(BIND_INFO.call(info));
        return guarded(definition, BIND_ERROR, info, () -> {
            long value = PARAMETER.call(info, 0);
            String argument = IS_NULL.callByte(value) == 0 ? Memory.takeString(TEXT_OF.call(value)) : "";
            DESTROY_VALUE.destroy(value);
            Table table = definition.binder().bind(Connection.idOf(BIND_CONTEXT, info), argument);
            try (CallMemory memory = new CallMemory()) {
                for (DuckType.Field column : table.columns()) {
                    TypeHandles.with(column.type(), type -> ADD_COLUMN.call(info, memory.string(column.name()), type));
                }
            }
            SET_CARDINALITY.call(info, table.estimate(), 0);
            SET_BIND_DATA.call(info, lend(table), RELEASE);
        });
    }

    static long init(long info, long unused, long alsoUnused) {
        return guarded((Definition) lent(INIT_INFO.call(info)), INIT_ERROR, info, () -> {
            List<Integer> columns = LongStream.range(0, COLUMN_COUNT.call(info))
                    .mapToObj(i -> (int) COLUMN_INDEX.call(info, i))
                    .toList();
            Table table = (Table) lent(BIND_DATA.call(info));
            SET_INIT_DATA.call(
                    info, lend(new Scan(columns, table.scan().apply(columns).iterator())), RELEASE);
        });
    }

    static long run(long info, long output, long unused) {
        return guarded((Definition) lent(RUN_INFO.call(info)), RUN_ERROR, info, () -> {
            Scan scan = (Scan) lent(INIT_DATA.call(info));
            if (scan.slices().hasNext()) {
                Slice slice = scan.slices().next();
                slice.copyTo(scan.columns(), output);
                Chunk.SET_SIZE.call(output, slice.size());
            }
        });
    }

    /** Nothing may be thrown from a callback: it would end the process. */
    private static long guarded(Definition definition, CFunction setError, long info, Runnable work) {
        try {
            work.run();
        } catch (Throwable failure) {
            try (CallMemory memory = new CallMemory()) {
                setError.call(info, memory.string(definition.describe().apply(failure)));
            }
        }
        return 0;
    }
}
