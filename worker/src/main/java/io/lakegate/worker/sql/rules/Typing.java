package io.lakegate.worker.sql.rules;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.Findings;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.Conversions.Context;
import io.lakegate.worker.sql.types.Overloads;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.sql.types.Volatility;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies functions, operators and casts to the values of one statement, and learns its parameters' types from them. */
public final class Typing {
    /** If {@code returnsSet}, the value's SQL is a list, and its type is that of one row. */
    public record Called(
            Value value, boolean returnsSet, @Nullable String firstOutput) {
        public Called(Value value) {
            this(value, false, null);
        }
    }

    private final RuleBook rules;
    private final Environment environment;
    private final Casts casts;
    private final Findings findings;
    private final Map<String, SqlType> probed = new HashMap<>();
    private final NumericChoices numerics = new NumericChoices();

    private final LocalTimes localTimes = new LocalTimes();

    /** The map has the declared types of parameters, by number, and gains the inferred ones. */
    public Typing(RuleBook rules, Environment environment, Map<Integer, SqlType> parameters) {
        this.rules = rules;
        this.environment = environment;
        findings = new Findings(environment.clearance());
        casts = new Casts(this, rules, parameters);
    }

    public LocalTimes localTimes() {
        return localTimes;
    }

    public NumericChoices numerics() {
        return numerics;
    }

    public Environment environment() {
        return environment;
    }

    /** What has been resolved of the statement so far. */
    public Findings findings() {
        return findings;
    }

    public Clearance clearance() {
        return findings.clearance();
    }

    /** Whether the SQL may go in a view, which a plain DuckDB can read only if it calls no Java function. */
    public boolean mayBeStored() {
        return numerics.isPortable();
    }

    public Value parameter(int number) {
        return casts.parameter(number);
    }

    public Value convert(Value value, SqlType target, Context context) {
        return tryConvert(value, target, context)
                .orElseThrow(() -> SqlState.CANNOT_COERCE.error(
                        "cannot cast type %s to %s", value.type().sqlName(), target.sqlName()));
    }

    public Optional<Value> tryConvert(Value value, SqlType target, Context context) {
        if (!value.type().isUntyped() && !target.isUntyped()) {
            findings.note(Volatility.ofCast(value.type(), target));
        }
        if (Conversions.isString(target)) {
            numerics.show(value.type());
        }
        return findings.inRule(() -> casts.convert(value, target, context))
                .map(converted -> EvaluateOnce.of(List.of(value), converted))
                .map(Collations.of(List.of(value)));
    }

    /** A value on its way into a column. It is an error if that is a plain numeric which has no room for it. */
    public Value assign(Value value, SqlType.Field column) {
        return assign(value, column, new Declarations.Name("", ""));
    }

    /** The same for a statement that may move the points of this table's columns: see {@link Misfits}. */
    public Value assign(Value value, SqlType.Field column, Declarations.Name table) {
        SqlType type = column.type().inQuery();
        Value converted = tryConvert(value, type, Context.ASSIGNMENT)
                .orElseThrow(() -> SqlState.DATATYPE_MISMATCH
                        .error(
                                "column \"%s\" is of type %s but expression is of type %s",
                                column.name(), type.sqlName(), value.type().sqlName())
                        .withHint("You will need to rewrite or cast the expression."));
        if (converted.isNull()) {
            return converted;
        }
        return type.isPlainNumeric()
                ? PlainNumerics.assigned(converted, value.type(), column, table)
                : byElement("store", converted, type);
    }

    /** A value of this column's type, as the lake's files are to get it. It is an error if they would change it. */
    public Value persisted(Value value, SqlType column) {
        if (!column.isHeldAsText()) {
            return value.isNull() ? value : byElement("persist", value, value.type());
        }
        Value typed = value.type().isOpaque() ? value.castTo(column.inQuery()) : value;
        return value.isNull()
                ? Value.NULL.castTo(column)
                : byElement("spell", typed, column).as(column);
    }

    /** A value on its way to the client. Its type stays, but DuckDB may be left to send its text. */
    public Value shown(Value value) {
        return value.needsText() ? Value.of(value.exactText(), value.type()) : byElement("show", value, value.type());
    }

    private Value byElement(String rule, Value value, SqlType type) {
        return EvaluateOnce.of(List.of(value), casts.byElement(rule, value, type));
    }

    /** What DuckDB must sort by to put these values in PostgreSQL's order. */
    public Value sortKey(Value value) {
        return new SortKeys(this, rules).of(value, true);
    }

    /** What DuckDB must compare to find equal the values that PostgreSQL does, such as the jsonb numbers 1 and 1.0. */
    public Value equalityKey(Value value) {
        return new SortKeys(this, rules).of(value, false);
    }

    /** The one of these keys that a comparison needs. */
    public Value keyFor(String symbol, Value value) {
        return symbol.equals("=") || symbol.equals("<>") ? equalityKey(value) : sortKey(value);
    }

    public boolean needsSortKey(Value value) {
        return new SortKeys(this, rules).needed(value.type(), true);
    }

    public boolean needsEqualityKey(Value value) {
        return new SortKeys(this, rules).needed(value.type(), false);
    }

    /** A struct that sorts as the value does, and has the value as its second member. It is NULL if the value is. */
    public Sql keyed(Value value) {
        Value key = sortKey(Value.of(value.type(), "_keyed"));
        return Sql.of(
                "list_transform([$1], lambda _keyed: CASE WHEN _keyed IS NOT NULL THEN row($2, _keyed) END)[1]",
                value,
                key);
    }

    /** The member of a JSON object that has this column's name, as a value of its type. */
    public Value column(Value object, SqlType.Field column) {
        List<Value> arguments = List.of(object, Constants.text(column.name()));
        return rules.find("column(" + object.type().name() + ")")
                .orElseThrow(() -> unsupported("json_to_record", List.of(object)))
                .apply(new Invocation("column", arguments, column.type(), false, Aggregation.NONE, this));
    }

    /** An untyped value that nothing else decides is text. */
    public Value settled(Value value) {
        return value.type().isUntyped() ? convert(value, SqlType.TEXT, Context.IMPLICIT) : value;
    }

    private List<Value> settled(List<Value> values) {
        return values.stream().map(this::settled).toList();
    }

    /** The values, all converted to the type that they share. The construct is named in the error if there is none. */
    public List<Value> unify(List<Value> values, String construct) {
        SqlType common = Conversions.common(Value.types(values)).orElseThrow(() -> {
            List<String> names = values.stream()
                    .filter(value -> !value.type().isUntyped())
                    .map(value -> value.type().sqlName())
                    .distinct()
                    .toList();
            return SqlState.DATATYPE_MISMATCH.error(
                    "%s types %s and %s cannot be matched", construct, names.getFirst(), names.getLast());
        });
        List<Value> converted = values.stream()
                .map(value -> convert(value, common, Context.IMPLICIT))
                .toList();
        return casts.alike(converted).stream().map(Collations.of(values)).toList();
    }

    /** The type that DuckDB gives its own syntax or function, which the form writes for stand-ins of the operands. */
    public SqlType typeOf(List<Value> operands, Function<List<Sql>, Sql> form) {
        Sql probe = EngineCalls.probe(operands, form).orElse(null);
        return probe == null
                ? SqlType.OPAQUE
                : probed.computeIfAbsent(probe.text(), _ -> {
                    List<SqlType.Field> fields = environment.describe(probe).orElse(List.of());
                    return fields.size() == 1 ? fields.getFirst().type().withoutModifier() : SqlType.OPAQUE;
                });
    }

    /** A plain call of a function or operator. */
    public Value call(String name, List<Value> arguments) {
        return call(name, arguments, Aggregation.NONE).value();
    }

    public Called call(String name, List<Value> arguments, Aggregation aggregation) {
        List<SqlType> types = Value.types(arguments);
        if (!Signature.isBuiltIn(name) || types.stream().anyMatch(SqlType::isOpaque)) {
            // No overload is for a type of DuckDB's own, so only what holds for all of them is known.
            Signature.named(name).stream()
                    .map(Signature::volatility)
                    .min(Comparator.naturalOrder())
                    .ifPresent(least -> findings.call(name, least));
            List<Value> plain = arguments.stream().map(Value::unpacked).toList();
            Value value = rules.find(name + "(opaque)")
                    .map(rule ->
                            rule.apply(new Invocation(name, settled(plain), SqlType.OPAQUE, false, aggregation, this)))
                    .orElseGet(() -> EngineCalls.call(this, name, plain, aggregation));
            return new Called(once(name, arguments, aggregation, value));
        }
        Optional<SqlType> vector = types.stream().filter(SqlType::isVector).findFirst();
        if (vector.isPresent() && takesArrays(name)) {
            return call(name, withoutVectors(name, arguments, vector.get()), aggregation);
        }
        Overloads.Match match = resolve(name, arguments);
        Signature signature = match.signature();
        boolean fromZero = !arguments.isEmpty() && arguments.getFirst().type().countsFromZero();
        Invocation invocation = new Invocation(
                name, converted(match, arguments), match.result(), signature.returnsSet(), aggregation, this);
        Rule rule = rules.find(fromZero ? name + "[0]" : signature.key(), signature.key(), name + "(*)")
                .orElseThrow(() -> unsupported(name, invocation.arguments()));
        findings.call(name, volatility(signature, arguments));
        if (Conversions.isString(match.result()) || name.contains("json") || name.equals("scale")) {
            arguments.forEach(argument -> numerics.show(argument.type()));
        }
        Value value = findings.inRule(() -> AsciiLetters.apply(rule, invocation));
        // A rule in plain SQL cannot say that it draws. Those for the server's own functions give constants.
        if (signature.volatility() == Volatility.VOLATILE && !value.sql().isVolatile() && !name.startsWith("pg_")) {
            value = Value.of(value.sql().varying(Variance.DRAWS), value.type());
        }
        Value result = Collations.of(arguments).apply(once(name, invocation.arguments(), aggregation, value));
        List<String> outputs = signature.outputs();
        String first = outputs.isEmpty() ? null : outputs.getFirst().split(":", -1)[0];
        return new Called(result, signature.returnsSet(), first);
    }

    /** PostgreSQL inlines the concatenation of a text with another type, which leaves only a cast to text. */
    private static Volatility volatility(Signature signature, List<Value> arguments) {
        boolean inlined = signature.name().equals("||")
                && arguments.stream().noneMatch(value -> value.type().is(BaseType.TIMESTAMPTZ));
        return inlined ? Volatility.IMMUTABLE : signature.volatility();
    }

    /** The arguments of an aggregate belong to other rows than its result does. */
    private static Value once(String name, List<Value> arguments, Aggregation aggregation, Value result) {
        boolean suits = arguments.stream().anyMatch(EvaluateOnce::matters)
                && aggregation.over().size() == 0
                && !Signature.anyIsAggregate(name);
        return suits ? EvaluateOnce.of(arguments, result) : result;
    }

    /** An int2vector or oidvector as the array that it is. Any other value stays. */
    public Value asArray(Value value) {
        SqlType type = value.type();
        return type.isVector()
                ? value.as(SqlType.of(type.base().storedAs()).array().fromZero())
                : value;
    }

    private static boolean takesArrays(String name) {
        return Signature.named(name).stream()
                .anyMatch(signature -> signature.parameters().contains("anyarray")
                        || signature.parameters().contains("anycompatiblearray"));
    }

    private List<Value> withoutVectors(String name, List<Value> arguments, SqlType vector) {
        boolean isOperator = EngineCalls.isOperator(name);
        return arguments.stream()
                .map(each ->
                        asArray(isOperator && each.type().isUntyped() ? convert(each, vector, Context.IMPLICIT) : each))
                .toList();
    }

    /** The operands as this operator takes them. */
    public List<Value> operands(String symbol, List<Value> operands) {
        return Value.types(operands).stream().anyMatch(SqlType::isOpaque)
                ? operands.stream().map(Value::unpacked).toList()
                : converted(resolve(symbol, operands), operands);
    }

    private Overloads.Match resolve(String name, List<Value> arguments) {
        List<Signature> signatures = Signature.named(name);
        if (signatures.isEmpty()) {
            throw unsupported(name, arguments);
        }
        List<Overloads.Match> matches = Overloads.resolve(signatures, Value.types(arguments));
        if (matches.size() == 1) {
            return matches.getFirst();
        }
        String call = describe(name, arguments);
        String problem = matches.isEmpty() ? " does not exist" : " is not unique";
        String message = EngineCalls.isOperator(name)
                ? "operator" + problem + ":" + call.substring("operator".length())
                : call + problem;
        throw new SqlException(matches.isEmpty() ? SqlState.UNDEFINED_FUNCTION : SqlState.AMBIGUOUS_FUNCTION, message)
                .withHint("You might need to add explicit type casts.");
    }

    private List<Value> converted(Overloads.Match match, List<Value> arguments) {
        List<Value> converted = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i++) {
            Value value = convert(arguments.get(i), match.parameters().get(i), Context.IMPLICIT);
            converted.add(match.signature().name().equals("pg_typeof") ? value : settled(value));
        }
        int element = match.signature().parameters().indexOf("anyelement");
        if (match.result().isUntyped()
                || (element >= 0 && match.parameters().get(element).isUntyped())) {
            throw SqlState.DATATYPE_MISMATCH.error(
                    "could not determine polymorphic type because input has type unknown");
        }
        List<String> declared = match.signature().parameters();
        List<String> defaults = match.signature().defaults();
        for (int i = arguments.size(); i < declared.size(); i++) {
            Value omitted = Value.untyped(defaults.get(i - declared.size() + defaults.size()));
            converted.add(convert(omitted, SqlType.named(declared.get(i)).orElseThrow(), Context.IMPLICIT));
        }
        converted.replaceAll(Collations.of(arguments));
        return Scales.ofArguments(match.signature(), converted);
    }

    private static SqlException unsupported(String name, List<Value> arguments) {
        return SqlException.unsupported(describe(name, arguments));
    }

    private static String describe(String name, List<Value> arguments) {
        List<String> types =
                Value.types(arguments).stream().map(SqlType::sqlName).toList();
        if (EngineCalls.isOperator(name)) {
            return "operator " + (types.size() == 2 ? types.getFirst() + " " : "") + name + " " + types.getLast();
        }
        return types.stream().collect(joining(", ", "function " + name + "(", ")"));
    }
}
