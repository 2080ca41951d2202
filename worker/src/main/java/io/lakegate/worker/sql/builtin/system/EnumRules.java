package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/**
 * An enum's value is stored as its label, so equality is that of text and prunes files. The labels' order is looked up when
 * a statement runs, so that a stored view knows labels that were added after it.
 */
final class EnumRules {
    private EnumRules() {}

    static void addTo(RuleBook rules) {
        JavaCall rank = rules.define("enum_rank", EnumRules::rank);
        JavaCall input = rules.define("enum_input", arguments -> {
            rank(arguments);
            return arguments.text(1);
        });
        JavaCall labels = rules.define(
                "enum_labels", a -> type(a.catalog(), a.integer(0)).userType().labels());
        rules.add("cast(anyenum,text)", call -> call.argument(0).as(SqlType.TEXT));
        rules.add("cast(text,anyenum) cast(unknown,anyenum)", call -> read(call, input));
        rules.add("order(anyenum)", call -> rank.of(SqlType.INT4, oid(call), call.argument(0)));
        for (String symbol : List.of("<", "<=", ">", ">=")) {
            rules.add(symbol + "(anyenum,anyenum)", call -> call.call(symbol, call.sortKey(0), call.sortKey(1)));
        }
        Rule all = call -> labels.of(call.result().element().array(), oid(call));
        rules.add("enum_first(*)", call -> call.typed("$1[1]", all.apply(call)));
        rules.add("enum_last(*)", call -> call.typed("$1[-1]", all.apply(call)));
        rules.add("enum_range(anyenum)", all);
        final String between = "list_slice($1, coalesce($2, 1), coalesce($3, -1))";
        Rule range = call -> call.typed(between, all.apply(call), call.sortKey(0), call.sortKey(1));
        rules.add("enum_range(anyenum,anyenum)", range);
    }

    private static Value oid(Invocation call) {
        return Constants.integer(call.withCatalog().result().element().onWire().oid());
    }

    private static Value read(Invocation call, JavaCall input) {
        SqlType type = call.result();
        return call.constantText(0)
                .map(label -> {
                    rank(call.typing().environment().catalog(), type.onWire().oid(), label);
                    return Constants.of(new Datum.Text(label), type);
                })
                .orElseGet(() -> input.of(type, oid(call), call.argument(0)));
    }

    private static int rank(Arguments arguments) {
        return rank(arguments.catalog(), arguments.integer(0), arguments.text(1));
    }

    /** From one. */
    private static int rank(Catalog catalog, long oid, String label) {
        Relation type = type(catalog, oid);
        int index = type.userType().labels().indexOf(label);
        if (index < 0) {
            throw SqlState.INVALID_TEXT_REPRESENTATION.error(
                    "invalid input value for enum %s: \"%s\"", catalog.nameOf(type), label);
        }
        return index + 1;
    }

    private static Relation type(Catalog catalog, long oid) {
        return catalog.type(oid)
                .orElseThrow(() -> SqlState.UNDEFINED_OBJECT.error("type with OID %d does not exist", oid));
    }
}
