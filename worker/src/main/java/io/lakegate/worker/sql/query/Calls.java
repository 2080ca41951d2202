package io.lakegate.worker.sql.query;

import static io.lakegate.worker.sql.types.Conversions.Context.EXPLICIT;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Aggregation;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Typing.Called;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Expression.Argument;
import io.lakegate.worker.sql.syntax.Expression.Call;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.Extensions;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Calls of functions, and the constructs that look like them. */
final class Calls {
    private static final Set<String> SYSTEM_SCHEMAS = Set.of("pg_catalog", "information_schema");
    private static final Set<String> CONSTRUCTS = Set.of("coalesce", "greatest", "least", "nullif", "grouping");

    private static final Set<String> ORDERED_SETS =
            Set.of("percentile_cont", "percentile_disc", "mode", "rank", "dense_rank", "percent_rank", "cume_dist");

    private final Context context;
    private final Typing typing;
    private final Expressions expressions;
    private final Windows windows;

    Calls(Context context, Expressions expressions, Map<String, Expression.Window> named) {
        this.context = context;
        this.expressions = expressions;
        typing = context.typing();
        windows = new Windows(context, expressions, named);
    }

    /** The name of one of PostgreSQL's own functions, if the call is of one. */
    static Optional<String> builtInName(Call call) {
        List<String> name = call.name();
        boolean system = name.size() == 1
                || SYSTEM_SCHEMAS.contains(name.get(name.size() - 2))
                || Extensions.haveFunction(name.getLast());
        return Optional.of(name.getLast()).filter(last -> system && Signature.isBuiltIn(last));
    }

    /** False if it is, or may be, an aggregate or a window function. */
    static boolean isScalar(Call call) {
        String name = call.name().getLast();
        return call.over() == null
                && (CONSTRUCTS.contains(name) || builtInName(call).isPresent())
                && Signature.named(name).stream().noneMatch(each -> each.kind() == Signature.Kind.AGGREGATE);
    }

    /** Whether it is one of PostgreSQL's aggregates, with no window. */
    static boolean aggregates(Call call) {
        return call.over() == null
                && builtInName(call).stream()
                        .flatMap(name -> Signature.named(name).stream())
                        .anyMatch(signature -> signature.kind() == Signature.Kind.AGGREGATE);
    }

    static boolean returnsSet(Expression expression) {
        return expression instanceof Call call
                && builtInName(call).stream()
                        .flatMap(name -> Signature.named(name).stream())
                        .anyMatch(Signature::returnsSet);
    }

    /** A construct that gives one of its operands. A numeric keeps the scale of the one that it gives. */
    static Value oneOf(Typing typing, List<Value> operands, String construct, Function<List<Sql>, Sql> form) {
        List<Value> alike = typing.unify(operands, construct);
        SqlType type = alike.getFirst().type();
        Sql exact = alike.stream().anyMatch(value -> value.exact() != null)
                ? form.apply(alike.stream().map(Value::exactText).toList())
                : null;
        // A sum of prices with ELSE 0 is still shown with its cents.
        boolean fixed = operands.stream()
                .allMatch(value -> value.isNull()
                        || value.constant() instanceof Datum.Int
                        || (value.type().scale() == type.scale()
                                && !value.type().scaleVaries()));
        SqlType result =
                type.is(BaseType.NUMERIC) && type.scaleVaries() && fixed ? SqlType.numeric(type.scale(), false) : type;
        return new Value(form.apply(alike.stream().map(Value::sql).toList()), result, exact, null);
    }

    Value value(Call call) {
        Called called = call(call);
        if (call.over() != null
                && Correlations.reads(called.value().sql(), expressions.scope().outerRanges())) {
            throw new SqlException(
                            SqlState.FEATURE_NOT_SUPPORTED, "a window function cannot use a column of an outer query")
                    .withHint("Select the column in a subquery of the window function's own FROM clause.");
        }
        return called.returnsSet() ? Value.of(called.value().type(), "unnest($1)", called.value()) : called.value();
    }

    Called call(Call parsed) {
        Call call = withoutVoids(withReceiver(parsed));
        if (Lambdas.hasOne(call)) {
            return single(new Lambdas(context, expressions).call(call));
        }
        if (!aggregates(call)) {
            return readsUngroupedKeys(call)
                    ? expressions.scope().dependents().inAggregate(() -> resolved(call))
                    : resolved(call);
        }
        Called called = expressions.scope().dependents().inAggregate(() -> resolved(call));
        expressions.scope().aggregate(called.value());
        return called;
    }

    /** GROUPING and DuckDB's own aggregates cannot take the one value that stands for a group's. */
    private boolean readsUngroupedKeys(Call call) {
        if (!expressions.scope().groupsByKeys()
                || call.over() != null
                || builtInName(call).isPresent()) {
            return false;
        }
        Sql windowed = Sql.of(
                "SELECT $1($2) OVER ()",
                Sql.name(call.name().getLast()),
                Sql.list(Collections.nCopies(call.arguments().size(), Sql.number(1))));
        return call.name().equals(List.of("grouping"))
                || context.describe(windowed).isPresent();
    }

    /** In DuckDB's k.upper(), what looks like a schema is a column. */
    private Call withReceiver(Call call) {
        List<String> qualifier = call.name().subList(0, call.name().size() - 1);
        Scope scope = expressions.scope();
        boolean method = !qualifier.isEmpty()
                && !SYSTEM_SCHEMAS.contains(qualifier.getLast())
                && !qualifier.getLast().equals("main")
                && (Names.isColumn(scope, qualifier) || !scope.knowsAllColumns())
                && typing.environment().catalog().namespace(qualifier.getLast()).isEmpty();
        return method ? call.on(new Expression.Name(qualifier, call.at())) : call;
    }

    /** JDBC holds the place of a call's result with a parameter of type void, which PostgreSQL passes over. */
    private Call withoutVoids(Call call) {
        List<Argument> arguments = call.arguments().stream()
                .filter(argument -> !(argument.value() instanceof Expression.Parameter parameter
                        && typing.parameter(parameter.number()).type().is(BaseType.VOID)))
                .flatMap(argument -> expressions.stars().unpacked(List.of(argument.value())).stream()
                        .map(value -> new Argument(argument.name(), value, argument.variadic(), argument.span())))
                .toList();
        return new Call(call.name(), arguments, call.aggregation(), call.over(), call.at());
    }

    private Called resolved(Call call) {
        requireFittingClauses(call);
        String name = call.name().getLast();
        if (call.name().size() == 1
                && CONSTRUCTS.contains(name)
                && !call.arguments().isEmpty()) {
            List<Value> arguments = expressions.values(call.values());
            Value value = construct(name, arguments);
            // COALESCE does not evaluate the arguments after its answer.
            return single(name.equals("coalesce") ? value : EvaluateOnce.of(arguments, value));
        }
        Optional<SqlType> type =
                SqlType.named(name).filter(_ -> call.arguments().size() == 1);
        if (type.isPresent()) {
            return single(typing.convert(expressions.value(call.values().getFirst()), type.get(), EXPLICIT));
        }
        Aggregation aggregation = aggregation(call);
        if (builtInName(call).isEmpty()) {
            return single(byDuckDb(call, aggregation));
        }
        Optional<List<Value>> arguments = positional(name, call);
        if (arguments.isEmpty()) {
            return single(byDuckDb(call, aggregation));
        }
        List<Value> all = new ArrayList<>(arguments.get());
        if (call.aggregation().withinGroup()) {
            aggregation.order().forEach(key -> all.add(key.value()));
        }
        return typing.call(name, all, aggregation);
    }

    /** The rule of a function that has no use for a clause would leave it out. */
    private static void requireFittingClauses(Call call) {
        String name = call.name().getLast();
        Expression.Aggregation clauses = call.aggregation();
        boolean construct = call.name().size() == 1 && CONSTRUCTS.contains(name);
        if ((call.over() == null && clauses.equals(Expression.Aggregation.NONE))
                || (!construct && builtInName(call).isEmpty())) {
            return;
        }
        boolean plain =
                Signature.named(name).stream().allMatch(signature -> signature.kind() == Signature.Kind.FUNCTION);
        String problem = null;
        if (plain) {
            problem = "%s is not an aggregate or window function, and takes none of their clauses";
        } else if (clauses.withinGroup() && !ORDERED_SETS.contains(name)) {
            problem = "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP";
        } else if (!clauses.withinGroup()
                && ORDERED_SETS.contains(name)
                && !call.arguments().isEmpty()
                && !name.equals("mode")) {
            problem = "WITHIN GROUP is required for ordered-set aggregate %s";
        }
        if (problem != null) {
            throw new SqlException(
                    construct ? SqlState.SYNTAX_ERROR : SqlState.WRONG_OBJECT_TYPE, problem.formatted(name));
        }
        if (clauses.withinGroup() && (clauses.distinct() || call.over() != null)) {
            throw clauses.distinct()
                    ? new SqlException(SqlState.SYNTAX_ERROR, "cannot use DISTINCT with WITHIN GROUP")
                    : new SqlException(
                            SqlState.FEATURE_NOT_SUPPORTED, "OVER is not supported for ordered-set aggregate " + name);
        }
    }

    private static Called single(Value value) {
        return new Called(value, false, List.of());
    }

    private Value construct(String name, List<Value> arguments) {
        if (name.equals("grouping")) {
            // In a correlated subquery, DuckDB makes the total of no rows out of NULLs.
            return Value.of(
                    SqlType.INT4,
                    "CAST(coalesce(GROUPING($1), $2) AS INTEGER)",
                    Sql.list(arguments, key -> expressions.scope().groupsByKeyOf(key) ? typing.equalityKey(key) : key),
                    Sql.number((1L << arguments.size()) - 1));
        }
        if (name.equals("nullif")) {
            if (arguments.size() != 2) {
                throw new SqlException(SqlState.SYNTAX_ERROR, "NULLIF takes two arguments");
            }
            Value first = typing.operands("=", arguments).getFirst();
            final String template = "CASE WHEN $1 THEN NULL ELSE $2 END";
            Value equal = typing.call("=", arguments);
            Sql exact = first.exact() == null ? null : Sql.of(template, equal, first.exact());
            return new Value(Sql.of(template, equal, first), first.type(), exact, null);
        }
        if (!name.equals("coalesce") && arguments.stream().anyMatch(typing::needsSortKey)) {
            List<Value> alike = typing.unify(arguments, name.toUpperCase(Locale.ROOT));
            List<Sql> keyed = alike.stream().map(typing::keyed).toList();
            return Value.of(alike.getFirst().type(), "$1($2)[2]", Sql.word(name), Sql.list(keyed));
        }
        Value value = oneOf(
                typing,
                arguments,
                name.toUpperCase(Locale.ROOT),
                forms -> Sql.of("$1($2)", Sql.word(name), Sql.list(forms)));
        return name.equals("coalesce") ? value : value.withoutExact();
    }

    /** The arguments in the function's own order. Empty if their names are not PostgreSQL's. */
    private Optional<List<Value>> positional(String function, Call call) {
        List<Value> values = new ArrayList<>();
        List<Argument> named = new ArrayList<>();
        for (Argument argument : call.arguments()) {
            if (!argument.name().isEmpty()) {
                named.add(argument);
            } else if (!argument.variadic()) {
                values.add(expressions.value(argument.value()));
            } else if (argument.value() instanceof Expression.ArrayOf array) {
                values.addAll(expressions.values(array.elements()));
            } else {
                throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "VARIADIC is supported only before ARRAY[...]");
            }
        }
        if (named.isEmpty()) {
            return Optional.of(values);
        }
        return Signature.named(function).stream()
                .filter(signature -> named.stream()
                        .allMatch(argument -> signature.parameterNames().indexOf(argument.name()) >= values.size()))
                .findFirst()
                .map(signature -> withNamed(signature, values, named));
    }

    private List<Value> withNamed(Signature signature, List<Value> leading, List<Argument> named) {
        List<Value> values = new ArrayList<>(leading);
        int firstDefault = signature.parameters().size() - signature.defaults().size();
        for (int i = leading.size(); i < signature.parameters().size(); i++) {
            String name = signature.parameterNames().get(i);
            Optional<Argument> given = named.stream()
                    .filter(argument -> argument.name().equals(name))
                    .findFirst();
            if (given.isEmpty() && i < firstDefault) {
                throw new SqlException(
                        SqlState.UNDEFINED_FUNCTION,
                        "function %s needs the argument %s".formatted(signature.name(), name));
            }
            values.add(
                    given.isPresent()
                            ? expressions.value(given.get().value())
                            : Value.untyped(signature.defaults().get(i - firstDefault)));
        }
        return values;
    }

    private Value byDuckDb(Call call, Aggregation aggregation) {
        typing.findings().engineCall(Lexer.fold(call.name().getLast()));
        context.changes().noteRead();
        // IF and its like are syntax to DuckDB, which quotes would turn into names.
        String name = String.join(
                ".", call.name().stream().map(Keywords::quoteIfNeeded).toList());
        if (call.aggregation().star()) {
            return Value.of(aggregation.call(name, List.of(Sql.of("*"))), SqlType.OPAQUE);
        }
        List<Value> arguments = expressions.values(call.values());
        if (call.arguments().stream().allMatch(argument -> argument.name().isEmpty())) {
            return typing.call(name, arguments, aggregation).value();
        }
        return Value.of(
                aggregation.call(name, named(call, arguments)),
                typing.typeOf(arguments, standIns -> aggregation.bare().call(name, named(call, standIns))));
    }

    private static List<Sql> named(Call call, List<? extends Fragment> arguments) {
        List<Sql> named = new ArrayList<>();
        for (Argument argument : call.arguments()) {
            Fragment value = arguments.get(named.size());
            named.add(argument.name().isEmpty() ? value.sql() : Sql.of("$1 := $2", Sql.name(argument.name()), value));
        }
        return named;
    }

    private Aggregation aggregation(Call call) {
        Expression.Aggregation parsed = call.aggregation();
        Expression filter = parsed.filter();
        return new Aggregation(
                parsed.distinct(),
                // With DISTINCT or WITHIN GROUP, the keys are also the aggregate's values.
                (parsed.distinct() || parsed.withinGroup() ? valueKeys(parsed.order()) : keys(parsed.order()))
                        .stream()
                                // DuckDB refuses to sort by a constant.
                                .filter(key ->
                                        parsed.withinGroup() || key.value().constant() == null)
                                .toList(),
                context.clause(parsed.nulls()),
                filter == null
                        ? Sql.empty()
                        : Sql.of(" FILTER (WHERE $1)", expressions.as(SqlType.BOOL, filter, "FILTER")),
                call.over() == null ? Sql.empty() : windows.over(call.over()));
    }

    List<Aggregation.Key> keys(List<Query.Sort> order) {
        return valueKeys(order).stream()
                .map(key -> new Aggregation.Key(typing.sortKey(key.value()), key.direction()))
                .toList();
    }

    List<Aggregation.Key> valueKeys(List<Query.Sort> order) {
        return order.stream()
                .map(sort -> new Aggregation.Key(typing.settled(expressions.value(sort.key())), sort.direction()))
                .toList();
    }

    Value keyword(Expression.Keyword keyword) {
        BaseType type = switch (keyword.word()) {
            case "current_date" -> BaseType.DATE;
            case "current_time" -> BaseType.TIMETZ;
            case "current_timestamp" -> BaseType.TIMESTAMPTZ;
            case "localtime" -> BaseType.TIME;
            case "localtimestamp" -> BaseType.TIMESTAMP;
            default -> BaseType.NAME;
        };
        String function = switch (keyword.word()) {
            case "current_catalog" -> "current_database";
            case "current_schema", "session_user" -> keyword.word();
            default -> type == BaseType.NAME ? "current_user" : "now";
        };
        SqlType target = SqlType.of(type).withModifier(Math.min(keyword.precision(), 6));
        return typing.convert(typing.call(function, List.of()), target, EXPLICIT);
    }
}
