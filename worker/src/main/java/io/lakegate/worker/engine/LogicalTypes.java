package io.lakegate.worker.engine;

import io.lakegate.worker.engine.DuckType.Field;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Reads the C API's duckdb_logical_type. */
final class LogicalTypes {
    private static final CFunction ID = new CFunction("duckdb_get_type_id");
    private static final CFunction ALIAS = new CFunction("duckdb_logical_type_get_alias");
    private static final CFunction WIDTH = new CFunction("duckdb_decimal_width");
    private static final CFunction SCALE = new CFunction("duckdb_decimal_scale");
    private static final CFunction LABEL_COUNT = new CFunction("duckdb_enum_dictionary_size");
    private static final CFunction LABEL = new CFunction("duckdb_enum_dictionary_value");
    private static final CFunction LIST_CHILD = new CFunction("duckdb_list_type_child_type");
    private static final CFunction ARRAY_CHILD = new CFunction("duckdb_array_type_child_type");
    private static final CFunction ARRAY_SIZE = new CFunction("duckdb_array_type_array_size");
    private static final CFunction MAP_KEY = new CFunction("duckdb_map_type_key_type");
    private static final CFunction MAP_VALUE = new CFunction("duckdb_map_type_value_type");
    private static final CFunction FIELD_COUNT = new CFunction("duckdb_struct_type_child_count");
    private static final CFunction FIELD_NAME = new CFunction("duckdb_struct_type_child_name");
    private static final CFunction FIELD_TYPE = new CFunction("duckdb_struct_type_child_type");
    private static final CFunction MEMBER_COUNT = new CFunction("duckdb_union_type_member_count");
    private static final CFunction MEMBER_NAME = new CFunction("duckdb_union_type_member_name");
    private static final CFunction MEMBER_TYPE = new CFunction("duckdb_union_type_member_type");
    static final CFunction DESTROY = new CFunction("duckdb_destroy_logical_type");
    private static final DuckType.Id[] IDS = DuckType.Id.values();

    private LogicalTypes() {}

    /** Reads the type and frees it. A null handle is a type that DuckDB has not resolved. */
    static DuckType take(long type) {
        if (type == 0) {
            return DuckType.of(DuckType.Id.INVALID);
        }
        try {
            return read(type);
        } finally {
            DESTROY.destroy(type);
        }
    }

    private static DuckType read(long type) {
        DuckType.Id id = IDS[ID.callInt(type)];
        return switch (id) {
            case DECIMAL -> new DuckType.Decimal(WIDTH.callByte(type), SCALE.callByte(type));
            case ENUM ->
                new DuckType.Enumeration(LongStream.range(0, LABEL_COUNT.callInt(type))
                        .mapToObj(i -> Memory.takeString(LABEL.call(type, i)))
                        .toList());
            case LIST -> new DuckType.ListOf(take(LIST_CHILD.call(type)));
            case ARRAY -> new DuckType.ArrayOf(take(ARRAY_CHILD.call(type)), ARRAY_SIZE.callInt(type));
            case MAP -> new DuckType.MapOf(take(MAP_KEY.call(type)), take(MAP_VALUE.call(type)));
            case STRUCT -> new DuckType.Struct(fields(type, FIELD_COUNT, FIELD_NAME, FIELD_TYPE));
            case UNION -> new DuckType.Union(fields(type, MEMBER_COUNT, MEMBER_NAME, MEMBER_TYPE));
            default -> new DuckType.Scalar(id, Memory.takeString(ALIAS.call(type)));
        };
    }

    /** Reads the named types of a struct, a union or a statement. DuckDB gives a copy of each name. */
    static List<Field> fields(long owner, CFunction count, CFunction name, CFunction type) {
        Field[] fields = new Field[(int) count.call(owner)];
        Arrays.setAll(fields, i -> new Field(Memory.takeString(name.call(owner, i)), take(type.call(owner, i))));
        return List.of(fields);
    }
}
