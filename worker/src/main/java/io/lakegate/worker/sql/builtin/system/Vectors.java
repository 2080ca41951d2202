package io.lakegate.worker.sql.builtin.system;

import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;

/** int2vector and oidvector: lists that are written with spaces, and that count from zero when taken for arrays. */
final class Vectors {
    private Vectors() {}

    static void addTo(RuleBook rules) {
        rules.add("cast(unknown,int2vector) cast(text,int2vector)", Vectors::read);
        rules.add("cast(unknown,oidvector) cast(text,oidvector)", Vectors::read);
        final String spaced = "CASE WHEN len($1) = 0 THEN '' ELSE array_to_string($1, ' ') END";
        Rule written = call -> call.typed(spaced, call.argument(0));
        rules.add("show(int2vector) show(oidvector) cast(int2vector,text) cast(oidvector,text)", written);
        rules.add("cast(int2vector,*) cast(oidvector,*)", call -> {
            Value array = call.cast(call.typing().asArray(call.argument(0)), call.result());
            return array.as(array.type().fromZero());
        });
        rules.add("array_lower[0] array_upper[0] array_position[0]", call -> call.typed("($1 - 1)", fromOne(call)));
        Rule fromZero = call -> call.typed("list_transform($1, lambda _i: _i - 1)", fromOne(call));
        rules.add("generate_subscripts[0] array_positions[0]", fromZero);
        rules.add("array_dims[0]", call -> call.typed("('[0:' || (len($1) - 1) || ']')", call.argument(0)));
        rules.sql("_pg_expandarray(anyarray)", "list_transform($1, lambda _x, _n: struct_pack(x := _x, n := _n))");
    }

    private static Value read(Invocation call) {
        SqlType elements = SqlType.of(call.result().base().storedAs()).array();
        Value words = Value.of(SqlType.TEXT.array(), "regexp_extract_all($1, '\\S+')", call.argument(0));
        return call.cast(words, elements).as(call.result());
    }

    /** The same call on an ordinary array. */
    private static Value fromOne(Invocation call) {
        List<Value> arguments = new ArrayList<>(call.arguments());
        Value array = arguments.getFirst();
        arguments.set(0, array.as(array.type().element().array()));
        if (call.name().equals("array_position") && arguments.size() == 3) {
            arguments.set(2, Value.of(SqlType.INT4, "($1 + 1)", arguments.get(2)));
        }
        return call.typing().call(call.name(), arguments);
    }
}
