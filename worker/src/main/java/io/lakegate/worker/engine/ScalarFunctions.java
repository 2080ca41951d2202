package io.lakegate.worker.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;

/** Functions that DuckDB calls on its own threads, a chunk at a time. They take any arguments, NULLs included. */
public final class ScalarFunctions {
    private static final CFunction CREATE = new CFunction("duckdb_create_scalar_function");
    private static final CFunction DESTROY = new CFunction("duckdb_destroy_scalar_function");
    private static final CFunction SET_NAME = new CFunction("duckdb_scalar_function_set_name");
    private static final CFunction SET_VARARGS = new CFunction("duckdb_scalar_function_set_varargs");
    private static final CFunction ADD_PARAMETER = new CFunction("duckdb_scalar_function_add_parameter");
    private static final CFunction SET_RESULT = new CFunction("duckdb_scalar_function_set_return_type");
    private static final CFunction SEE_NULLS = new CFunction("duckdb_scalar_function_set_special_handling");
    private static final CFunction SET_VOLATILE = new CFunction("duckdb_scalar_function_set_volatile");
    private static final CFunction SET_INFO = new CFunction("duckdb_scalar_function_set_extra_info");
    private static final CFunction SET_BIND = new CFunction("duckdb_scalar_function_set_bind");
    private static final CFunction SET_BODY = new CFunction("duckdb_scalar_function_set_function");
    private static final CFunction REGISTER = new CFunction("duckdb_register_scalar_function");
    private static final CFunction BIND_CONTEXT = new CFunction("duckdb_scalar_function_get_client_context");
    private static final CFunction SET_BIND_DATA = new CFunction("duckdb_scalar_function_set_bind_data");
    private static final CFunction SET_BIND_COPY = new CFunction("duckdb_scalar_function_set_bind_data_copy");
    private static final CFunction BIND_DATA = new CFunction("duckdb_scalar_function_get_bind_data");
    private static final CFunction INFO = new CFunction("duckdb_scalar_function_get_extra_info");
    private static final CFunction SET_ERROR = new CFunction("duckdb_scalar_function_set_error");
    private static final CFunction COLUMN_COUNT = new CFunction("duckdb_data_chunk_get_column_count");

    /** A ScalarFunction is larger than this. */
    private static final int SEARCHED_BYTES = 256;

    private static final byte CONSISTENT_WITHIN_QUERY = 2;
    private static final Set<DuckType.Id> IN_GUARDS =
            Set.of(DuckType.Id.BOOLEAN, DuckType.Id.VARCHAR, DuckType.Id.BLOB, DuckType.Id.LIST);

    private static final List<Definition> DEFINED = new CopyOnWriteArrayList<>();
    private static final long BIND = CFunction.callback(MethodHandles.lookup(), "bind");
    private static final long COPY = CFunction.callback(MethodHandles.lookup(), "copy");
    private static final long RUN = CFunction.callback(MethodHandles.lookup(), "run");

    /** One call's rows. The connection is the {@link Connection#id} of the one whose statement is running. */
    public record Batch(
            long connection, int size, List<DuckType> types, List<Vector> arguments, WritableVector result) {}

    /** What the body throws becomes the statement's error, with the text that {@code describe} gives it. */
    public record Definition(
            String name,
            DuckType result,
            boolean isVolatile,
            Consumer<Batch> body,
            Function<Throwable, String> describe) {}

    private ScalarFunctions() {}

    /** It takes any arguments. */
    public static void register(Connection connection, Definition definition) {
        register(connection, definition, SET_VARARGS, DuckType.of(DuckType.Id.ANY));
    }

    /** Adds a form of one argument to a function, or replaces the one for this type. */
    public static void overload(Connection connection, Definition definition, DuckType argument) {
        register(connection, definition, ADD_PARAMETER, argument);
    }

    private static synchronized void register(
            Connection connection, Definition definition, CFunction takes, DuckType argument) {
        DEFINED.add(definition);
        long function = CREATE.call(0);
        try (CallMemory memory = new CallMemory()) {
            SET_NAME.call(function, memory.string(definition.name()));
            TypeHandles.with(argument, type -> takes.call(function, type));
            TypeHandles.with(definition.result(), type -> SET_RESULT.call(function, type));
            seeNullsAndOnlyLiveRows(function, definition.result(), takes.equals(SET_VARARGS));
            if (definition.isVolatile()) {
                SET_VOLATILE.call(function);
            }
            SET_INFO.call(function, DEFINED.size(), 0);
            SET_BIND.call(function, BIND);
            SET_BODY.call(function, RUN);
            if (!CFunction.succeeded(REGISTER.call(connection.handle(), function))) {
                throw new IllegalStateException("DuckDB refuses the function " + definition.name());
            }
        } finally {
            DESTROY.destroy(function);
        }
    }

    /**
     * DuckDB runs a function on a column's whole dictionary, which also has the values of rows that were filtered out or
     * deleted, unless it is only stable or may fail. The C API can say neither. Those flags lie on either side of that
     * for NULLs. A filter that may fail is not pushed down, so tests of texts, which often guard other calls, do not say so.
     */
    private static void seeNullsAndOnlyLiveRows(long function, DuckType result, boolean isOurs) {
        MemorySegment fields = Memory.ALL.asSlice(function, SEARCHED_BYTES);
        MemorySegment before = MemorySegment.ofArray(fields.toArray(JAVA_BYTE));
        SEE_NULLS.call(function);
        long nulls = fields.mismatch(before);
        if (nulls < 1) {
            throw new IllegalStateException("Lakegate does not know the functions of this build of DuckDB");
        }
        if (isOurs) {
            fields.set(JAVA_BYTE, nulls - 1, CONSISTENT_WITHIN_QUERY);
            fields.set(JAVA_BYTE, nulls + 1, (byte) (IN_GUARDS.contains(result.id()) ? 0 : 1));
        }
    }

    /** The bind data is the connection's id itself, not a pointer to it. */
    static long bind(long info, long unused, long alsoUnused) {
        SET_BIND_DATA.call(info, Connection.idOf(BIND_CONTEXT, info), 0);
        return SET_BIND_COPY.call(info, COPY);
    }

    static long copy(long data, long unused, long alsoUnused) {
        return data;
    }

    /** Nothing may be thrown from here: it would end the process. */
    static long run(long info, long input, long output) {
        Definition definition = DEFINED.get((int) INFO.call(info) - 1);
        try {
            Chunk rows = new Chunk(input);
            List<DuckType> types = new ArrayList<>();
            List<Vector> arguments = new ArrayList<>();
            for (int i = 0; i < COLUMN_COUNT.call(input); i++) {
                long vector = rows.vector(i);
                types.add(LogicalTypes.take(Vector.TYPE.call(vector)));
                arguments.add(new Vector(vector));
            }
            UncountedVectors.uncount(output, definition.result());
            WritableVector result = WritableVector.ownedByEngine(definition.result(), output);
            definition.body().accept(new Batch(BIND_DATA.call(info), rows.size(), types, arguments, result));
        } catch (Throwable failure) {
            try (CallMemory memory = new CallMemory()) {
                SET_ERROR.call(info, memory.string(definition.describe().apply(failure)));
            }
        }
        return 0;
    }
}
