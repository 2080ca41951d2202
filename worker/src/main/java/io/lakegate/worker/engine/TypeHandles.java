package io.lakegate.worker.engine;

import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;

/** Makes the C API's duckdb_logical_type, for the types in which values are handed to DuckDB. */
final class TypeHandles {
    private static final CFunction SCALAR = new CFunction("duckdb_create_logical_type");
    private static final CFunction DECIMAL = new CFunction("duckdb_create_decimal_type");
    private static final CFunction LIST = new CFunction("duckdb_create_list_type");
    private static final CFunction MAP = new CFunction("duckdb_create_map_type");
    private static final CFunction STRUCT = new CFunction("duckdb_create_struct_type");
    private static final CFunction SET_ALIAS = new CFunction("duckdb_logical_type_set_alias");

    private TypeHandles() {}

    /** Lends handles for these types to one call. */
    static long with(List<DuckType> types, ToLongFunction<long[]> call) {
        long[] handles = new long[types.size()];
        try {
            for (int i = 0; i < handles.length; i++) {
                handles[i] = create(types.get(i));
            }
            return call.applyAsLong(handles);
        } finally {
            for (long handle : handles) {
                LogicalTypes.DESTROY.destroy(handle);
            }
        }
    }

    static long with(DuckType type, LongUnaryOperator call) {
        return with(List.of(type), handles -> call.applyAsLong(handles[0]));
    }

    @SuppressWarnings("EnumOrdinal")
    private static long create(DuckType type) {
        return switch (type) {
            case DuckType.Scalar scalar -> withAlias(SCALAR.call(scalar.id().ordinal()), scalar.alias());
            case DuckType.Decimal(int precision, int scale) -> DECIMAL.call(precision, scale);
            case DuckType.ListOf(DuckType element) -> with(element, LIST::call);
            case DuckType.MapOf(DuckType key, DuckType value) ->
                with(List.of(key, value), handles -> MAP.call(handles[0], handles[1]));
            case DuckType.Struct(List<DuckType.Field> fields) ->
                with(fields.stream().map(DuckType.Field::type).toList(), handles -> {
                    try (CallMemory memory = new CallMemory()) {
                        return STRUCT.call(memory.array(handles), names(fields, memory), handles.length);
                    }
                });
            case DuckType.ArrayOf _, DuckType.Enumeration _, DuckType.Union _ ->
                throw new IllegalArgumentException("hand over a list or text, and let DuckDB cast it to " + type);
        };
    }

    private static long withAlias(long type, String alias) {
        if (!alias.isEmpty()) {
            try (CallMemory memory = new CallMemory()) {
                SET_ALIAS.call(type, memory.string(alias));
            }
        }
        return type;
    }

    static long names(List<DuckType.Field> fields, CallMemory memory) {
        return memory.array(
                fields.stream().mapToLong(field -> memory.string(field.name())).toArray());
    }
}
