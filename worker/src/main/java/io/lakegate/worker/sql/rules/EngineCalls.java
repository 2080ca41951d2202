package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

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

    /** These recurse without a limit, and a deep document would overflow the stack. All their arguments are JSON. */
    private static final Set<String> RECURSING =
            Set.of("json_contains", "json_group_structure", "json_merge_patch", "json_pretty", "json_structure");

    private EngineCalls() {}

    static boolean isOperator(String name) {
        return "+-*/<>=~!@#%^&|`?".indexOf(name.charAt(0)) >= 0;
    }

    /** The name is an operator, or a function's name that is safe in SQL as it is. */
    static Sql sql(String name, List<? extends Fragment> arguments, Aggregation aggregation) {
        if (!isOperator(name)) {
            return aggregation.call(name, arguments);
        }
        return arguments.size() == 1
                ? Sql.of("($1 $2)", Sql.word(name), arguments.getFirst())
                : Sql.of("($1 $2 $3)", arguments.getFirst(), Sql.word(name), arguments.getLast());
    }

    /** DuckDB is asked for the result's type, so that what uses the result can keep PostgreSQL's rules. */
    static Value call(Typing typing, String name, List<Value> written, Aggregation aggregation) {
        List<Value> arguments = RECURSING.contains(name)
                ? written.stream().map(value -> checkedJson(typing, value)).toList()
                : written;
        Sql call = sql(name, arguments, aggregation);
        return Value.of(
                COPYING.contains(name) ? new Sql.Copied(call, 3) : call,
                typing.typeOf(arguments, standIns -> sql(name, standIns, aggregation.bare())));
    }

    /** The cast to json limits the depth. */
    private static Value checkedJson(Typing typing, Value value) {
        return value.type().isUntyped() || Conversions.isString(value.type())
                ? typing.convert(value, SqlType.of(BaseType.JSON), Conversions.Context.EXPLICIT)
                : value;
    }

    /** A query whose column has the type that the form gives these operands. Empty if one of their types is not known. */
    static Optional<Sql> probe(List<Value> operands, Function<List<Sql>, Sql> form) {
        List<Sql> standIns = new ArrayList<>();
        List<Sql> columns = new ArrayList<>(List.of(Sql.of("1")));
        for (Value operand : operands) {
            Optional<Sql> type = operand.type().standIn();
            if (operand.constant() != null) {
                standIns.add(operand.sql());
            } else if (type.isEmpty()) {
                return Optional.empty();
            } else {
                // A column, because DuckDB does not work out the type of a call on a constant NULL.
                standIns.add(Sql.of("a$1", Sql.number(columns.size())));
                columns.add(Sql.of("CAST(NULL AS $1) AS a$2", type.get(), Sql.number(columns.size())));
            }
        }
        return Optional.of(Sql.of("SELECT $1 FROM (SELECT $2)", form.apply(standIns), Sql.list(columns)));
    }
}
