package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Keeps a volatile operand from being evaluated again. A rule may write its operand several times, and DuckDB would then
 * draw another random number or sequence value for each.
 */
final class Once {
    private static final Set<String> VOLATILE = Set.of(
            "random",
            "gen_random_uuid",
            "uuid_generate_v4",
            "uuid",
            "uuidv4",
            "uuidv7",
            "nextval",
            "setval",
            "clock_timestamp");

    private Once() {}

    static boolean isVolatile(Expression expression) {
        return expression instanceof Expression.Call call
                && VOLATILE.contains(call.name().getLast());
    }

    /** False if it evaluates its operands for other rows than its own, or may. */
    static boolean suits(Expression expression) {
        return switch (expression) {
            case Expression.Call call ->
                call.over() == null
                        && (call.name().equals(List.of("nullif"))
                                || call.name().equals(List.of("coalesce"))
                                || Calls.builtInName(call).isPresent())
                        && Signature.named(call.name().getLast()).stream()
                                .noneMatch(signature ->
                                        signature.returnsSet() || signature.kind() == Signature.Kind.AGGREGATE);
            case Expression.Junction _, Expression.Not _, Expression.Row _ -> false;
            default -> true;
        };
    }

    /** What {@code build} makes of the operands. Those that it repeats become the arguments of lambdas. */
    static Value of(List<Value> operands, Function<List<Value>, Value> build) {
        List<Value> standIns = new ArrayList<>();
        for (Value operand : operands) {
            // The length keeps it apart from the names in the operand's own lambdas.
            Sql name = Sql.raw("_once%d_%d_".formatted(operand.sql().text().length(), standIns.size()));
            standIns.add(
                    operand.exact() == null
                            ? Value.of(name, operand.type())
                            : new Value(
                                    Value.of(name, operand.type())
                                            .castTo(operand.type())
                                            .sql(),
                                    operand.type(),
                                    name,
                                    null));
        }
        Value trial = build.apply(standIns);
        String body = trial.sql().text();
        String exact = trial.exact() == null ? "" : trial.exact().text();
        List<Value> chosen = new ArrayList<>(operands);
        UnaryOperator<Sql> bind = sql -> sql;
        // DuckDB allows no subquery in a lambda.
        for (int i = 0; i < operands.size() && !body.contains("SELECT "); i++) {
            Sql name = carrier(standIns.get(i));
            if (repeats(body, name.text()) || repeats(exact, name.text())) {
                Sql argument = carrier(operands.get(i));
                UnaryOperator<Sql> inner = bind;
                bind = sql -> Sql.of("list_transform([$1], lambda $2: $3)[1]", argument, name, inner.apply(sql));
                chosen.set(i, standIns.get(i));
            }
        }
        Value value = build.apply(chosen);
        return new Value(
                bind.apply(value.sql()),
                value.type(),
                value.exact() == null ? null : bind.apply(value.exact()),
                value.constant());
    }

    private static Sql carrier(Value value) {
        return value.exact() == null ? value.sql() : value.exact();
    }

    /** DuckDB itself turns a short IN list into comparisons. */
    private static boolean repeats(String text, String name) {
        return text.indexOf(name) != text.lastIndexOf(name) || (text.contains(name) && text.contains(" IN ("));
    }
}
