package io.lakegate.worker.sql.query;

import static io.lakegate.worker.sql.types.Conversions.Context.ASSIGNMENT;
import static io.lakegate.worker.sql.types.Conversions.Context.EXPLICIT;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Collations;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.EvaluateOnce;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates the expressions of one query. */
public final class Expressions {
    private static final Set<String> ASCII_LETTERS = Set.of("C", "POSIX", "ucs_basic");
    private static final Set<String> BYTE_ORDER = Set.of("default", "C", "POSIX", "ucs_basic", "C.utf8");

    private final Context context;
    private final Typing typing;
    private final Scope scope;
    private final Calls calls;
    private final Predicates predicates;
    private final Arrays arrays;
    private final Stars stars;

    /** The parts of the outermost expression so far. BETWEEN and ANY ask for some of theirs twice. */
    private IdentityHashMap<Expression, Value> parts = new IdentityHashMap<>(4);

    /** Those among them that DuckDB allows in no lambda's body. */
    private final List<Value> unfitForLambdas = new ArrayList<>();

    /** Of the expression that is being translated, if there is one. */
    private @Nullable List<Value> operands;

    /** The tests of WHERE or ON for which NULL has the same effect as false. */
    private final Set<Expression> filters = Collections.newSetFromMap(new IdentityHashMap<>(4));

    private boolean inWhere;

    /** The clause, aggregate or window that is being translated, if DuckDB would merge its like parts. Else empty. */
    private String merging = "";

    /** A number for each volatile call in such a place, by its position. */
    private final Map<Integer, Integer> draws = new HashMap<>();

    public Expressions(Context context, Scope scope) {
        this(context, scope, Map.of());
    }

    Expressions(Context context, Scope scope, Map<String, Expression.Window> windows) {
        this.context = context;
        this.scope = scope;
        typing = context.typing();
        calls = new Calls(context, typing, this, new Windows(context, this, windows));
        predicates = new Predicates(context, typing, this);
        arrays = new Arrays(context, typing, this);
        stars = new Stars(context, this);
    }

    Scope scope() {
        return scope;
    }

    Stars stars() {
        return stars;
    }

    Calls calls() {
        return calls;
    }

    public Value value(Expression expression) {
        List<Value> siblings = operands;
        Value value = parts.get(expression);
        try {
            // A parameter may have got its type since.
            if (value == null || expression instanceof Expression.Parameter) {
                value = withOperands(expression);
                parts.put(expression, value);
            }
        } finally {
            operands = siblings;
            if (siblings == null) {
                parts = new IdentityHashMap<>(4);
                unfitForLambdas.clear();
            }
        }
        return operand(value);
    }

    /** Counts it among the operands of the expression that is being translated. */
    Value operand(Value value) {
        if (operands != null) {
            operands.add(value);
        }
        return value;
    }

    private Value withOperands(Expression expression) {
        typing.environment().checkInterrupt();
        List<Value> own = new ArrayList<>();
        operands = own;
        int unfitBefore = unfitForLambdas.size();
        String outside = merging;
        if (expression instanceof Expression.Call call && (call.over() != null || Calls.aggregates(call))) {
            merging = "call";
        }
        Value value = context.at(expression.at(), () -> translate(expression));
        merging = outside;
        if (!merging.isEmpty()
                && expression instanceof Expression.Call call
                && Calls.isScalar(call)
                && Barriers.varies(value.sql())
                && own.stream().noneMatch(operand -> Barriers.varies(operand.sql()))) {
            value = Barriers.apart(value, merging + " " + draws.computeIfAbsent(call.at(), _ -> draws.size()));
        }
        List<Value> unfit = unfitForLambdas.subList(unfitBefore, unfitForLambdas.size());
        value = EvaluateOnce.of(alwaysEvaluated(expression, own, unfit), value);
        if (expression instanceof Expression.Call call && !Calls.isScalar(call)) {
            unfit.clear();
        }
        if (expression instanceof Expression.Name) {
            scope.mention(value);
        }
        value = scope.afterGrouping(value);
        value = expression instanceof Expression.Literal ? value : value.at(expression.at());
        if (isUnfitForLambdas(expression)) {
            unfitForLambdas.add(value);
        }
        return value;
    }

    /** The operands that may be evaluated first. A call sees to its own. */
    private List<Value> alwaysEvaluated(Expression expression, List<Value> own, List<Value> unfit) {
        return switch (expression) {
            case Expression.Call _ -> List.of();
            // PostgreSQL itself evaluates these twice, which shows if one is volatile.
            case Expression.Junction junction ->
                comparedInBetween(junction)
                        .map(parts::get)
                        .filter(Objects::nonNull)
                        .filter(side -> !side.sql().isVolatile() || !side.sql().isShorterThan(EvaluateOnce.SPARE))
                        .toList();
            // DuckDB runs a subquery whether or not its branch is taken.
            case Expression.Case choice
            when choice.operand() == null || !EvaluateOnce.matters(own.getFirst()) -> List.of();
            case Expression.Case _ ->
                Stream.concat(own.stream().limit(1), unfit.stream()).toList();
            default -> own;
        };
    }

    private static Stream<Expression> comparedInBetween(Expression part) {
        return switch (part) {
            case Expression.Junction junction
            when junction.isBetween() -> junction.operands().stream().flatMap(Expressions::comparedInBetween);
            case Expression.Operator(String _, List<Expression> sides, int _) ->
                sides.stream()
                        .flatMap(side -> side instanceof Expression.Row row ? row.fields().stream() : Stream.of(side));
            default -> Stream.empty();
        };
    }

    private boolean isUnfitForLambdas(Expression expression) {
        return expression instanceof Expression.Name name ? scope.isOuter(name.parts()) : isSubquery(expression);
    }

    static boolean isSubquery(Expression expression) {
        return switch (expression) {
            case Expression.Subquery _, Expression.Exists _, Expression.ArrayQuery _ -> true;
            case Expression.Quantified test -> test.right() instanceof Expression.Subquery;
            default -> false;
        };
    }

    List<Value> values(List<Expression> expressions) {
        return expressions.stream().map(this::value).toList();
    }

    /** A value that a clause needs to have this type. */
    public Value as(SqlType type, Expression expression, String clause) {
        Value value = value(expression);
        int at = expression.at();
        return context.at(at, () -> typing.tryConvert(value, type, ASSIGNMENT)).orElseThrow(() -> {
            String message = "argument of %s must be type %s, not type %s"
                    .formatted(clause, type.sqlName(), value.type().sqlName());
            return context.error(SqlState.DATATYPE_MISMATCH, message, at);
        });
    }

    /** The clause with its keyword after a space, or nothing. */
    public Sql condition(String keyword, @Nullable Expression condition) {
        return condition == null ? Sql.empty() : Sql.of(" $1 $2", Sql.word(keyword), test(keyword, condition));
    }

    public Sql test(String keyword, Expression condition) {
        // A test in a later clause may be a grouping key, which must have the same SQL wherever it stands.
        if (keyword.equals("WHERE") || keyword.equals("ON")) {
            addFilters(condition);
            merging = keyword;
        }
        inWhere = keyword.equals("WHERE");
        Sql tests = Sql.join(" AND ", stars.repeated(condition), test -> as(SqlType.BOOL, test, keyword));
        inWhere = false;
        merging = "";
        return tests;
    }

    private void addFilters(Expression test) {
        filters.add(test);
        if (test instanceof Expression.Junction junction) {
            junction.operands().forEach(this::addFilters);
        }
    }

    boolean isFilter(Expression test) {
        return filters.contains(test);
    }

    boolean inWhere() {
        return inWhere;
    }

    public List<Value> members(Expression row) {
        return predicates.members(row);
    }

    QueryRows subquery(Query query) {
        return Queries.translate(context, query, scope).around(sql -> Correlations.forEachRow(sql, scope));
    }

    private Value translate(Expression expression) {
        return switch (expression) {
            case Expression.Literal literal -> literal(literal);
            case Expression.Parameter parameter ->
                context.changes()
                        .batch()
                        .map(rows -> rows.parameter(typing, parameter.number()))
                        .orElseGet(() -> typing.parameter(parameter.number()));
            case Expression.Name name ->
                context.variables().value(name, scope, typing).orElseGet(() -> column(name));
            case Expression.Star star -> star(star);
            case Expression.Field field -> Names.fields(value(field.operand()), List.of(field.name()));
            case Expression.Operator operator -> predicates.operator(operator);
            case Expression.Junction junction -> predicates.junction(junction);
            case Expression.Not not -> Value.test("(NOT $1)", as(SqlType.BOOL, not.operand(), "NOT"));
            case Expression.Is test -> predicates.test(test);
            case Expression.Distinct test -> predicates.distinct(test);
            case Expression.InList test -> predicates.inList(test);
            case Expression.Quantified test -> predicates.quantified(test);
            case Expression.Case choice -> choice(choice);
            case Expression.Cast cast -> cast(cast);
            case Expression.Collate collate -> collate(collate);
            case Expression.ArrayOf array -> arrays.constructor(array, null);
            case Expression.ArrayQuery array -> arrays.ofQuery(array.query());
            case Expression.Subscript _, Expression.Slice _ -> arrays.part(expression);
            case Expression.Enclosed enclosed -> value(enclosed.part());
            case Expression.Row row -> row(row);
            case Expression.Subquery subquery -> scalar(subquery(subquery.query()));
            case Expression.Exists exists -> ExistsTests.of(context, this, exists.query());
            case Expression.Keyword keyword -> calls.keyword(keyword);
            case Expression.Call call -> calls.value(call);
            case Expression.Opaque opaque -> opaque(opaque);
            case Expression.ListOf list -> arrays.list(list);
            case Expression.Columns columns -> stars.current(columns);
            case Expression.All _ -> Value.of(Sql.of("ALL"), SqlType.OPAQUE);
            case Expression.Lambda _ -> throw SqlState.SYNTAX_ERROR.error("this function takes no lambda here");
            case Expression.Default _ -> throw SqlState.SYNTAX_ERROR.error("DEFAULT is not allowed in this context");
            case Expression.GroupingSet _ -> throw new IllegalStateException("only GROUP BY has grouping sets");
        };
    }

    private Value literal(Expression.Literal literal) {
        String text = literal.value();
        return switch (literal.kind()) {
            case NULL -> Value.NULL;
            case STRING -> context.reads().string(literal, Value.untyped(text));
            case BOOLEAN -> Constants.bool(text.equals("true"));
            case BITS -> typing.convert(Value.untyped(text), SqlType.of(BaseType.BIT), EXPLICIT);
            case NUMBER -> {
                boolean whole = text.length() <= 20 && text.chars().noneMatch(c -> c == '.' || c == 'e' || c == 'E');
                yield whole && (text.length() < 19 || new BigInteger(text).bitLength() < Long.SIZE)
                        ? Constants.integer(Long.parseLong(text))
                        : typing.convert(Value.untyped(text), SqlType.NUMERIC, EXPLICIT);
            }
        };
    }

    /** Where DuckDB is left to find a name, it may take that for any column. */
    private Value column(Expression.Name name) {
        Value value = Names.resolve(scope, name.parts());
        if (!Names.isKnown(scope, name.parts())) {
            typing.clearance().unanalysed();
        }
        return context.reads().name(name, scope, value);
    }

    Sql spliced(Expression.Opaque opaque) {
        return context.copy(opaque.span(), opaque.parts(), partsOf(opaque));
    }

    private List<Value> partsOf(Expression.Opaque opaque) {
        return opaque.parts().stream()
                .map(part -> value(part.value()).unpacked())
                .toList();
    }

    private Value opaque(Expression.Opaque opaque) {
        List<Value> parts = partsOf(opaque);
        // Without their constants, the structs in all the rows of VALUES are one question to DuckDB.
        List<Value> shapes = parts.stream()
                .map(part -> part.constant() == null || part.isNull()
                        ? part
                        : Value.of(part.sql(), typing.settled(part).type()))
                .toList();
        Sql sql = context.copy(opaque.span(), opaque.parts(), parts);
        return Value.of(sql, typing.typeOf(shapes, standIns -> context.copy(opaque.span(), opaque.parts(), standIns)));
    }

    /** A star that is left to DuckDB. */
    Value unexpanded(Expression.Star star) {
        typing.clearance().unanalysed();
        List<String> range = star.qualifier();
        if (scope.ranges().stream()
                .filter(each -> range.isEmpty() || each.name().equals(range.getLast()))
                .flatMap(each -> each.columns().stream())
                .anyMatch(column -> column.type().hasPacked())) {
            throw SqlException.unsupported("* over a computed numeric and columns that only DuckDB knows")
                    .withHint("Name the columns, or cast the numeric to a precision and a scale.");
        }
        Sql qualifier = range.isEmpty() ? Sql.empty() : Sql.of("$1.", Sql.name(range.getLast()));
        return Value.of(
                SqlType.OPAQUE, "$1* $2", qualifier, spliced(star.modifiers().tokens()));
    }

    private Value star(Expression.Star star) {
        if (star.qualifier().isEmpty() || !star.modifiers().isEmpty()) {
            return unexpanded(star);
        }
        String name = star.qualifier().getLast();
        RangeVariable range = scope.range(name).orElseThrow(() -> Names.missingRange(name));
        context.reads().useAll(range.columns());
        return Names.wholeRow(scope, range);
    }

    private Value row(Expression.Row row) {
        List<Value> fields = new ArrayList<>();
        for (Expression field : row.fields()) {
            boolean expands =
                    field instanceof Expression.Star star && !star.qualifier().isEmpty();
            fields.addAll(expands ? Names.fieldsOf(value(field)) : List.of(typing.settled(value(field))));
        }
        return Names.anonymousRecord(fields);
    }

    private Value scalar(QueryRows rows) {
        QueryRows settled = rows.passedOut(typing);
        return Value.of(settled.onlyType(), "($1)", settled.sql(typing));
    }

    private Value choice(Expression.Case choice) {
        Value operand = choice.operand() == null ? null : typing.settled(value(choice.operand()));
        List<Value> conditions = new ArrayList<>();
        List<Value> results = new ArrayList<>();
        for (Expression.When branch : choice.branches()) {
            Expression test = branch.condition();
            conditions.add(
                    operand == null
                            ? as(SqlType.BOOL, test, "CASE/WHEN")
                            : context.at(test.at(), () -> typing.call("=", List.of(operand, value(test)))));
            results.add(value(branch.result()));
        }
        results.addFirst(choice.otherwise() == null ? Value.NULL : value(choice.otherwise()));
        return Calls.oneOf(typing, results, "CASE", forms -> {
            List<Sql> branches = new ArrayList<>();
            for (int i = 0; i < conditions.size(); i++) {
                branches.add(Sql.of("WHEN $1 THEN $2", conditions.get(i), forms.get(i + 1)));
            }
            return Sql.of("CASE $1 ELSE $2 END", Sql.join(" ", branches), forms.getFirst());
        });
    }

    private Value cast(Expression.Cast cast) {
        Optional<SqlType> type = TypeNames.resolve(context, cast.type());
        List<String> table = List.of(cast.type().name());
        // NULL::some_table is how json_populate_record is told the columns.
        if (type.isEmpty()
                && cast.type().dimensions() == 0
                && cast.operand() instanceof Expression.Literal literal
                && literal.kind() == Expression.LiteralKind.NULL
                && typing.environment().catalog().relation(table).isPresent()) {
            return Value.NULL.castTo(SqlType.record(
                    typing.environment().relation(table).orElseThrow().columns()));
        }
        if (type.isEmpty() || cast.lenient()) {
            Sql parsed = type.map(SqlType::sql)
                    .orElseGet(() -> context.plainCopy(cast.type().span()));
            SqlType result = type.or(() -> context.describe(Sql.of("SELECT CAST(NULL AS $1)", parsed))
                            .map(fields -> fields.getFirst().type()))
                    .orElse(SqlType.OPAQUE);
            // In a comparison, DuckDB would drop a TRY_CAST, and so keep the rows that it makes NULL
            // (duckdb/duckdb#23772).
            Value operand = value(cast.operand()).unpacked();
            Value converted =
                    Value.of(result, cast.lenient() ? "TRY_CAST($1 AS $2)" : "CAST($1 AS $2)", operand, parsed);
            return cast.lenient() ? Barriers.hidden(converted) : converted;
        }
        SqlType target = type.get();
        Value operand = cast.operand() instanceof Expression.ArrayOf array && target.isArray()
                ? arrays.constructor(array, target)
                : value(cast.operand());
        int at = operand.type().isUntyped() ? cast.operand().at() : cast.at();
        Value converted = context.at(at, () -> typing.convert(operand, target, EXPLICIT));
        // In a comparison, DuckDB would drop the cast, and with it the error (duckdb/duckdb#24620).
        Value kept = !operand.isFixed() && narrows(operand.type(), target) ? Barriers.hidden(converted) : converted;
        return TypeNames.domain(context, cast.type())
                .map(domain -> new DomainRules(context, domain).checked(kept))
                .orElse(kept);
    }

    private static boolean narrows(SqlType from, SqlType to) {
        return (from.is(BaseType.INT8) && to.is(BaseType.INT4))
                || ((from.is(BaseType.INT8) || from.is(BaseType.INT4)) && to.is(BaseType.INT2));
    }

    /** Text sorts by its bytes unless DuckDB has the collation, under a name such as en_us or nocase. */
    private Value collate(Expression.Collate collate) {
        Value text = typing.settled(value(collate.operand()));
        if (BYTE_ORDER.contains(collate.collation())) {
            // Catalog queries say COLLATE "default" of what has no other collation.
            return collate.collation().equals("default") && !(text.type().detail() instanceof SqlType.Detail.Collated)
                    ? text
                    : Collations.under(
                            ASCII_LETTERS.contains(collate.collation()) ? Collations.ASCII : Collations.BYTES, text);
        }
        String name = collate.collation()
                .replace("-x-icu", "")
                .replaceFirst("(?i)\\.utf-?8$", "")
                .replace('-', '_');
        return Collations.under(
                name, text.type().isArray() ? text : Value.of(text.type(), "($1 COLLATE $2)", text, Sql.name(name)));
    }
}
