package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;

/** DuckDB's functions that take a list and a lambda. The lambda's parameters are typed, so its body is PostgreSQL's. */
record Lambdas(Context context, Expressions expressions) {
    static boolean hasOne(Expression.Call call) {
        return call.arguments().stream().anyMatch(argument -> argument.value() instanceof Expression.Lambda);
    }

    Value call(Expression.Call call) {
        String name = call.name().getLast();
        List<Expression> arguments = call.values();
        boolean reduces = name.endsWith("reduce");
        if (arguments.size() < 2
                || arguments.size() > (reduces ? 3 : 2)
                || !(arguments.get(1) instanceof Expression.Lambda lambda)
                || !(reduces || name.matches(".*(filter|transform|apply)"))) {
            throw SqlState.UNDEFINED_FUNCTION.error("function %s takes no lambda here", name);
        }
        Typing typing = context.typing();
        Value list = typing.asArray(expressions.value(arguments.getFirst()));
        if (list.isNull()) {
            return Value.NULL;
        }
        SqlType element = list.type().isArray()
                ? list.type().withDimensions(list.type().dimensions() - 1)
                : typing.typeOf(List.of(list), standIns -> Sql.of("($1)[1]", Sql.list(standIns)));
        if (reduces) {
            return reduce(list, element, lambda, expressions.values(arguments.subList(2, arguments.size())));
        }
        Expressions inside = inside(lambda, List.of(element, SqlType.INT8));
        if (name.endsWith("filter")) {
            Value test = inside.as(SqlType.BOOL, lambda.body(), name);
            return Value.of(list.type(), "list_filter($1, $2)", list, sql(lambda, test));
        }
        Value body = typing.settled(inside.value(lambda.body()));
        final String template = "list_transform($1, $2)";
        Value results = Value.of(body.type().array(), template, list, sql(lambda, body));
        return body.hasOwnScale() ? results.scaledAs(Sql.of(template, list, sql(lambda, body.packed()))) : results;
    }

    /** The elements, the first value and each step's result all have one type. */
    private Value reduce(Value list, SqlType element, Expression.Lambda lambda, List<Value> first) {
        Typing typing = context.typing();
        List<Value> operands = new ArrayList<>(first);
        operands.addFirst(Value.of(Sql.empty(), element));
        List<Value> alike = typing.unify(operands, "list_reduce");
        SqlType common = alike.getFirst().type();
        // DuckDB would cast each result to the elements' own digits.
        SqlType type = common.is(BaseType.NUMERIC) ? SqlType.PACKED : common.withoutModifier();
        Value body = inside(lambda, List.of(type, type, SqlType.INT8)).as(type, lambda.body(), "list_reduce");
        List<Sql> arguments = new ArrayList<>(List.of(typed(list, type.array()), sql(lambda, typed(body, type))));
        alike.stream().skip(1).forEach(value -> arguments.add(typed(value, type)));
        return Value.of(type, "list_reduce($1)", Sql.list(arguments));
    }

    private static Sql typed(Value value, SqlType type) {
        return type.isOpaque() ? value.sql() : value.castTo(type).sql();
    }

    /** A lambda of one parameter, which has this type. */
    Sql test(Expression.Lambda lambda, SqlType parameter) {
        return sql(lambda, inside(lambda, List.of(parameter)).as(SqlType.BOOL, lambda.body(), "lambda"));
    }

    private Expressions inside(Expression.Lambda lambda, List<SqlType> types) {
        if (lambda.parameters().size() > types.size()) {
            throw context.syntaxError(
                    "this lambda can have at most %d parameters".formatted(types.size()), lambda.at());
        }
        List<Output> parameters = new ArrayList<>();
        for (String name : lambda.parameters()) {
            parameters.add(new Output(name, Value.of(parameter(name), types.get(parameters.size()))));
        }
        return new Expressions(context, new Scope(expressions.scope()).add(List.of(), parameters));
    }

    private static Sql sql(Expression.Lambda lambda, Fragment body) {
        return Sql.of("lambda $1: $2", Sql.list(lambda.parameters(), Lambdas::parameter), body);
    }

    /** Under its own name it could hide a range, or a parameter of a rule's lambda. */
    private static Sql parameter(String name) {
        return Sql.name("@" + name);
    }
}
