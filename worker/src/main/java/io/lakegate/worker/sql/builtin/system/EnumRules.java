package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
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
                "enum_labels",
                arguments -> type(arguments.catalog(), arguments.integer(0))
                        .userType()
                        .labels());
        rules.add("cast(anyenum,text)", call -> call.argument(0).as(SqlType.TEXT));
        rules.add("cast(text,anyenum) cast(unknown,anyenum)", call -> read(call, input));
        rules.add("order(anyenum)", call -> rank.of(SqlType.INT4, oid(call, call.result()), call.argument(0)));

        for (String symbol : List.of("<", "<=", ">", ">=")) {
            rules.add(symbol + "(anyenum,anyenum)", call -> call.call(symbol, key(call, 0), key(call, 1)));
        }

        rules.add("enum_first(*)", call -> Value.of(call.result(), "$1[1]", all(call, labels)));
        rules.add("enum_last(*)", call -> Value.of(call.result(), "$1[-1]", all(call, labels)));
        rules.add("enum_range(anyenum)", call -> all(call, labels));
        rules.add(
                "enum_range(anyenum,anyenum)",
                call -> Value.of(
                        call.result(),
                        "list_slice($1, coalesce($2, 1), coalesce($3, -1))",
                        all(call, labels),
                        key(call, 0),
                        key(call, 1)));
    }

    private static Value key(Invocation call, int argument) {
        return call.typing().sortKey(call.argument(argument));
    }

    private static Value all(Invocation call, JavaCall labels) {
        return labels.of(call.result().element().array(), oid(call, call.result()));
    }

    private static Value oid(Invocation call, SqlType type) {
        call.withCatalog();
        return Constants.integer(type.element().onWire().oid());
    }

    private static Value read(Invocation call, JavaCall input) {
        SqlType type = call.result();
        return call.argument(0)
                .constantText()
                .map(label -> {
                    rank(call.typing().environment().catalog(), type.onWire().oid(), label);
                    return Constants.of(new Datum.Text(label), type);
                })
                .orElseGet(() -> input.of(type, oid(call, type), call.argument(0)));
    }

    private static int rank(Arguments arguments) {
        return rank(arguments.catalog(), arguments.integer(0), arguments.text(1));
    }

    /** From one. */
    private static int rank(Catalog catalog, long oid, String label) {
        Relation type = type(catalog, oid);
        int index = type.userType().labels().indexOf(label);
        if (index < 0) {
            throw new SqlException(
                    SqlState.INVALID_TEXT_REPRESENTATION,
                    "invalid input value for enum %s: \"%s\"".formatted(catalog.nameOf(type), label));
        }
        return index + 1;
    }

    private static Relation type(Catalog catalog, long oid) {
        return catalog.type(oid)
                .orElseThrow(() ->
                        new SqlException(SqlState.UNDEFINED_OBJECT, "type with OID %d does not exist".formatted(oid)));
    }
}
