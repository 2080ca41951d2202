package io.lakegate.worker.sql.builtin.array;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.Quoting;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** Arrays and records as text: each member's own text, then the brackets and quotes round them. */
final class CompositeText {
    private CompositeText() {}

    static void addTo(RuleBook rules) {
        JavaCall array = rules.define(
                "array_out", a -> write(new WireBuffer(), a.array(0)).toString());
        JavaCall record = rules.define("record_out", CompositeText::record);
        rules.add("cast(anyarray,text)", call -> array.of(SqlType.TEXT, texts(call, call.argument(0))));
        rules.add("cast(record,text)", call -> {
            Value whole = call.argument(0);
            List<Value> fields = whole.type().fields().stream()
                    .map(field -> call.printed(Value.of(field.type(), "($1).$2", whole, Sql.name(field.name()))))
                    .toList();
            final String texts = "CASE WHEN $1 IS NOT NULL THEN [$2] END";
            return record.of(SqlType.TEXT, Value.of(SqlType.TEXT.array(), texts, whole, Sql.list(fields)));
        });
        rules.add("array_to_string(*)", CompositeText::joined);
    }

    private static Value joined(Invocation call) {
        Sql texts = texts(call, call.argument(0)).flat();
        Sql members = call.arguments().size() == 2
                ? texts
                : Sql.of("list_transform($1, lambda _t: coalesce(_t, $2))", texts, call.argument(2));
        if (call.constantText(1).isPresent()) {
            return call.returning(
                    "CASE WHEN $1 IS NOT NULL THEN coalesce(list_aggregate($2, 'string_agg', $3), '') END",
                    call.argument(0),
                    members,
                    call.argument(1));
        }
        final String joined =
                "list_reduce(list_filter($1, lambda _t: _t IS NOT NULL) || CASE WHEN list_count($1) = 0 THEN [''] ELSE [] END,"
                        + " lambda _s, _t: _s || $2 || _t) || CASE WHEN $2 IS NOT NULL THEN '' END";
        return call.returning(joined, members, call.argument(1));
    }

    private static Value texts(Invocation call, Value value) {
        SqlType type = value.type();
        if (!type.isArray()) {
            return call.printed(value);
        }
        SqlType result = SqlType.TEXT.withDimensions(type.dimensions());
        if (type.base() == BaseType.TEXT) {
            return value;
        }
        if (type.base() == BaseType.NUMERIC && value.needsText()) {
            return Value.of(value.exactText(), result);
        }
        Value element = value.element("_t");
        return Value.of(result, "list_transform($1, lambda $2: $3)", value, element, texts(call, element));
    }

    private static WireBuffer write(WireBuffer out, List<Datum> elements) {
        out.putByte('{');
        for (int i = 0; i < elements.size(); i++) {
            int start = i == 0 ? out.size() : out.putByte(',').size();
            switch (elements.get(i)) {
                case Datum.Array inner -> write(out, inner.elements());
                case Datum.Text text -> Quoting.arrayElement(out.putText(text.value()), start);
                default -> out.putText("NULL");
            }
        }
        return out.putByte('}');
    }

    private static String record(Arguments arguments) {
        WireBuffer out = new WireBuffer().putByte('(');
        List<Datum> fields = arguments.array(0);
        for (int i = 0; i < fields.size(); i++) {
            int start = i == 0 ? out.size() : out.putByte(',').size();
            if (fields.get(i) instanceof Datum.Text text) {
                Quoting.recordField(out.putText(text.value()), start);
            }
        }
        return out.putByte(')').toString();
    }
}
