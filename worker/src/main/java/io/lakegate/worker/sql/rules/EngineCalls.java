package io.lakegate.worker.sql.rules;

import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Calls that are left to DuckDB: those of its own functions and operators, and those on its own types. */
final class EngineCalls {
    /** DuckDB's scalar macros that use an argument more than once. */
    private static final Set<String> COPYING = Set.of(
            "array_pop_back",
            "array_to_string",
            "array_to_string_comma_default",
            "fmod",
            "round_even",
            "roundbankers",
            "split_part");

    private EngineCalls() {}

    static boolean isOperator(String name) {
        return "+-*/<>=~!@#%^&|`?".indexOf(name.charAt(0)) >= 0;
    }

    /** The name is an operator, or a function's name that is safe in SQL as it is. */
    static Sql sql(String name, List<?> arguments, Aggregation aggregation) {
        if (!isOperator(name)) {
            return aggregation.call(name, arguments);
        }
        return arguments.size() == 1
                ? Sql.of("($1 $2)", name, arguments.getFirst())
                : Sql.of("($1 $2 $3)", arguments.getFirst(), name, arguments.getLast());
    }

    /** DuckDB is asked for the result's type, so that what uses the result can keep PostgreSQL's rules. */
    static Value call(Typing typing, String name, List<Value> arguments, Aggregation aggregation) {
        List<Sql> standIns = new ArrayList<>();
        List<Sql> columns = new ArrayList<>(List.of(Sql.raw("1")));
        Sql call = sql(name, arguments, aggregation);
        if (COPYING.contains(name)) {
            call = new Sql.Copied(call, 3);
        }
        for (Value argument : arguments) {
            if (argument.constant() != null) {
                standIns.add(argument.sql());
            } else if (argument.type().isOpaque() || argument.type().isUntyped()) {
                return Value.of(call, SqlType.OPAQUE);
            } else {
                // A column, because DuckDB does not work out the type of a call on a constant NULL.
                standIns.add(Sql.raw("a" + columns.size()));
                columns.add(Sql.of("$1 AS a$2", Value.NULL.castTo(argument.type()), columns.size()));
            }
        }
        Sql over = Sql.raw(aggregation.over().equals(Sql.empty()) ? "" : " OVER ()");
        Sql probe = Sql.of("SELECT $1$2 FROM (SELECT $3)", sql(name, standIns, Aggregation.NONE), over, columns);
        SqlType type = typing.environment()
                .describe(probe.text())
                .filter(fields -> fields.size() == 1)
                .map(fields -> fields.getFirst().type().withoutModifier())
                .orElse(SqlType.OPAQUE);
        return Value.of(call, type);
    }
}
