package io.lakegate.worker.sql.query;

import static io.lakegate.worker.sql.types.Conversions.Context.EXPLICIT;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Aggregation;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Formula;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Typing.Called;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Expression.Argument;
import io.lakegate.worker.sql.syntax.Expression.Call;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.Extensions;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.sql.types.Volatility;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Calls of functions, and the constructs that look like them. */
record Calls(Context context, Typing typing, Expressions expressions, Windows windows) {
    private static final Set<String> SYSTEM_SCHEMAS = Set.of("pg_catalog", "information_schema");
    private static final Set<String> CONSTRUCTS = Set.of("coalesce", "greatest", "least", "nullif", "grouping");

    private static final Set<String> ORDERED_SETS =
            Set.of("percentile_cont", "percentile_disc", "mode", "rank", "dense_rank", "percent_rank", "cume_dist");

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
                && !Signature.anyIsAggregate(name);
    }

    /** Whether it is one of PostgreSQL's aggregates, with no window. */
    static boolean aggregates(Call call) {
        return call.over() == null
                && builtInName(call).filter(Signature::anyIsAggregate).isPresent();
    }

    static boolean returnsSet(Expression expression) {
        return expression instanceof Call call
                && builtInName(call).isPresent()
                && Signature.named(call.name().getLast()).stream().anyMatch(Signature::returnsSet);
    }

    /** A construct that gives one of its operands. A numeric keeps the scale of the one that it gives. */
    static Value oneOf(Typing typing, List<Value> operands, String construct, Function<List<Sql>, Sql> form) {
        List<Value> alike = typing.unify(operands, construct);
        SqlType type = alike.getFirst().type();
        // A sum of prices with ELSE 0 is still shown with its cents.
        boolean fixed = operands.stream()
                .filter(value -> !value.isNull() && !(value.constant() instanceof Datum.Int))
                .map(Value::type)
                .allMatch(own -> own.scale() == type.scale() && !own.scaleVaries());
        SqlType result = type.is(BaseType.NUMERIC) && type.scaleVaries() && fixed
                ? SqlType.decimal(type.wholeDigits(), type.scale())
                : type;
        Value chosen = Value.of(form.apply(alike.stream().map(Value::sql).toList()), result);
        return alike.stream().anyMatch(Value::hasOwnScale)
                ? chosen.scaledAs(form.apply(
                        alike.stream().map(value -> value.packed().sql()).toList()))
                : chosen;
    }

    Value value(Call call) {
        Called called = call(call);
        if (call.over() != null
                && Correlations.reads(called.value().sql(), expressions.scope().outerRanges())) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("a window function cannot use a column of an outer query")
                    .withHint("Select the column in a subquery of the window function's own FROM clause.");
        }
        return called.returnsSet() ? Value.of(called.value().type(), "unnest($1)", called.value()) : called.value();
    }

    Called call(Call parsed) {
        Call call = withoutVoids(withReceiver(parsed));
        if (Lambdas.hasOne(call)) {
            return new Called(new Lambdas(context, expressions).call(call));
        }
        boolean aggregates = aggregates(call);
        Scope scope = expressions.scope();
        Called called = aggregates || readsUngroupedKeys(call)
                ? scope.dependents().inAggregate(() -> typing.numerics().inAggregate(() -> resolved(call)))
                : resolved(call);
        if (aggregates) {
            scope.aggregate(called.value());
        }
        return called;
    }

    /** GROUPING and DuckDB's own aggregates cannot take the one value that stands for a group's. */
    private boolean readsUngroupedKeys(Call call) {
        boolean isPlain = call.over() == null && builtInName(call).isEmpty();
        if (!isPlain || !expressions.scope().groupsByKeys()) {
            return false;
        }
        Sql ones = Sql.list(call.arguments(), _ -> Sql.number(1));
        Sql windowed = Sql.of("SELECT $1($2) OVER ()", Sql.name(call.name().getLast()), ones);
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
        if (isConstruct(call) && !call.arguments().isEmpty()) {
            List<Value> arguments = expressions.values(call.values());
            Value value = construct(name, arguments);
            // COALESCE does not evaluate the arguments after its answer.
            return new Called(name.equals("coalesce") ? value : EvaluateOnce.of(arguments, value));
        }
        Optional<SqlType> type =
                SqlType.named(name).filter(_ -> call.arguments().size() == 1);
        if (type.isPresent()) {
            return new Called(typing.convert(expressions.value(call.values().getFirst()), type.get(), EXPLICIT));
        }
        Aggregation aggregation = aggregation(call);
        Optional<List<Value>> arguments = builtInName(call).flatMap(_ -> positional(name, call));
        if (arguments.isEmpty()) {
            return new Called(byDuckDb(call, aggregation));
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
        boolean construct = isConstruct(call);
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
                    ? SqlState.SYNTAX_ERROR.error("cannot use DISTINCT with WITHIN GROUP")
                    : SqlState.FEATURE_NOT_SUPPORTED.error("OVER is not supported for ordered-set aggregate " + name);
        }
    }

    static boolean isPositional(Call call) {
        return call.arguments().stream().allMatch(argument -> argument.name().isEmpty());
    }

    private static boolean isConstruct(Call call) {
        return call.name().size() == 1 && CONSTRUCTS.contains(call.name().getFirst());
    }

    private Value construct(String name, List<Value> arguments) {
        if (name.equals("grouping")) {
            // In a correlated subquery, DuckDB makes the total of no rows out of NULLs.
            Sql keys =
                    Sql.list(arguments, key -> expressions.scope().groupsByKeyOf(key) ? typing.equalityKey(key) : key);
            Sql none = Sql.number((1L << arguments.size()) - 1);
            return Value.of(SqlType.INT4, "CAST(coalesce(GROUPING($1), $2) AS INTEGER)", keys, none);
        }
        if (name.equals("nullif")) {
            if (arguments.size() != 2) {
                throw SqlState.SYNTAX_ERROR.error("NULLIF takes two arguments");
            }
            Value first = typing.operands("=", arguments).getFirst();
            final String template = "CASE WHEN $1 THEN NULL ELSE $2 END";
            Value equal = typing.call("=", arguments);
            Value chosen = Value.of(first.type(), template, equal, first);
            return first.hasOwnScale() ? chosen.scaledAs(Sql.of(template, equal, first.packed())) : chosen;
        }
        String construct = name.toUpperCase(Locale.ROOT);
        if (!name.equals("coalesce") && arguments.stream().anyMatch(typing::needsSortKey)) {
            List<Value> alike = typing.unify(arguments, construct);
            if (alike.getFirst().type().isPacked() && !alike.getFirst().type().isArray()) {
                return extreme(construct, alike).value(alike.getFirst().type());
            }
            return Value.of(alike.getFirst().type(), "$1($2)[2]", Sql.word(name), Sql.list(alike, typing::keyed));
        }
        Value value = oneOf(typing, arguments, construct, forms -> Sql.of("$1($2)", Sql.word(name), Sql.list(forms)));
        if (name.equals("coalesce") || !value.hasOwnScale()) {
            return value;
        }
        return value.type().isArray()
                ? value.withoutFormula()
                : value.scaledAs(
                        extreme(construct, typing.unify(arguments, construct)).packed());
    }

    private static Formula extreme(String construct, List<Value> numerics) {
        Formula.Step step = Formula.Step.valueOf(construct);
        return numerics.stream()
                .map(Formula::of)
                .reduce((first, next) -> first.then(step, next))
                .orElseThrow();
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
                throw SqlState.FEATURE_NOT_SUPPORTED.error("VARIADIC is supported only before ARRAY[...]");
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
        List<String> names = named.stream().map(Argument::name).toList();
        int firstDefault = signature.parameters().size() - signature.defaults().size();
        for (int i = leading.size(); i < signature.parameters().size(); i++) {
            String name = signature.parameterNames().get(i);
            int given = names.indexOf(name);
            if (given >= 0) {
                values.add(expressions.value(named.get(given).value()));
            } else if (i >= firstDefault) {
                values.add(Value.untyped(signature.defaults().get(i - firstDefault)));
            } else {
                throw SqlState.UNDEFINED_FUNCTION.error("function %s needs the argument %s", signature.name(), name);
            }
        }
        return values;
    }

    private Value byDuckDb(Call call, Aggregation aggregation) {
        noteEngineCall(call.name());
        context.changes().noteRead();
        // IF and its like are syntax to DuckDB, which quotes would turn into names.
        String name = call.name().stream().map(Keywords::quoteIfNeeded).collect(Collectors.joining("."));
        if (call.aggregation().star()) {
            return Value.of(aggregation.call(name, List.of(Sql.of("*"))), SqlType.OPAQUE);
        }
        List<Value> arguments =
                expressions.values(call.values()).stream().map(Value::unpacked).toList();
        if (isPositional(call)) {
            return typing.call(name, arguments, aggregation).value();
        }
        return Value.of(
                aggregation.call(name, named(call, arguments)),
                typing.typeOf(arguments, standIns -> aggregation.bare().call(name, named(call, standIns))));
    }

    /** Of DuckDB's functions, a restricted user may call only the lake's macros that read no table. */
    private void noteEngineCall(List<String> name) {
        Clearance clearance = typing.clearance();
        Runnable note = () -> typing.findings().engineCall(Lexer.fold(name.getLast()));
        boolean mayRunRestricted = clearance.mode() == Clearance.Mode.STORED
                || (clearance.mode() == Clearance.Mode.CHECKED
                        && clearance.rights().current().isRestricted());
        if (!mayRunRestricted || !typing.environment().isPlainMacro(name)) {
            note.run();
            return;
        }
        Securable macro = clearance.rights().onMacro(name.getLast());
        clearance.refuseUnless(
                clearance.mode() == Clearance.Mode.STORED
                        || clearance.rights().current().has(macro, Privilege.EXECUTE),
                macro);
        clearance.trusting(note);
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
        // With DISTINCT or WITHIN GROUP, the keys are also the aggregate's values.
        List<Aggregation.Key> order =
                parsed.distinct() || parsed.withinGroup() ? valueKeys(parsed.order()) : keys(parsed.order());
        // DuckDB refuses to sort by a constant.
        List<Aggregation.Key> varying = order.stream()
                .filter(key -> parsed.withinGroup() || key.value().constant() == null)
                .toList();
        Value test = filter == null ? null : expressions.as(SqlType.BOOL, filter, "FILTER");
        Sql where = test == null ? Sql.empty() : Sql.of(" FILTER (WHERE $1)", test);
        Sql over = call.over() == null ? Sql.empty() : windows.over(call.over());
        return new Aggregation(parsed.distinct(), varying, context.clause(parsed.nulls()), where, over);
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
        if (type == BaseType.DATE) {
            // It is no reading of the clock to the result cache, which knows the day.
            typing.findings().note(Volatility.STABLE);
            return typing.convert(
                    Value.of(SqlType.of(BaseType.TIMESTAMPTZ), "CAST(now() AS TIMESTAMPTZ)"), target, EXPLICIT);
        }
        return typing.convert(typing.call(function, List.of()), target, EXPLICIT);
    }
}
