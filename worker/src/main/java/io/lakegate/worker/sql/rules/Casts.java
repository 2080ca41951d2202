package io.lakegate.worker.sql.rules;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.Conversions.Context;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Takes a value from one type to another: a literal by reading it, a parameter by inference, and the rest by rule. */
record Casts(Typing typing, RuleBook rules, Map<Integer, SqlType> parameters) {

    Value parameter(int number) {
        Value value = Value.of(new Sql.Parameter(number), parameters.getOrDefault(number, SqlType.UNTYPED));
        if (value.type().base().isReference() || value.type().hasLabels()) {
            // It is bound as text, which may be a name, or may be no label.
            return change(value.as(SqlType.TEXT.withDimensions(value.type().dimensions())), value.type());
        }
        // A numeric is bound as a decimal of its own scale, and an array with the largest of its elements' scales.
        if (value.type().base() == BaseType.NUMERIC && value.type().isArray()) {
            return value.scaledAs(value.packed().sql());
        }
        return value.type().is(BaseType.NUMERIC)
                ? new Value(value.sql(), value.type(), Formula.reading(value).as(Formula.Role.SCALED), null)
                : value;
    }

    Optional<Value> convert(Value value, SqlType target, Context context) {
        SqlType source = value.type();
        if (target.base() == BaseType.UNKNOWN || (source.isOpaque() && context != Context.EXPLICIT)) {
            return Optional.of(target.isOpaque() ? value.unpacked() : value);
        }
        if (source.isOpaque() && target.hasLabels()) {
            return convert(value.castTo(SqlType.TEXT.withDimensions(target.dimensions())), target, context);
        }
        if (source.isOpaque()) {
            return Optional.of(fit(value.castTo(target.withoutModifier()), target, context));
        }
        if (source.isUntyped()) {
            return convert(typed(value, target), target, context);
        }
        boolean literals = source.detail() == SqlType.Detail.Mark.LITERALS && source.isArray() && target.isArray();
        if ((!literals && !Conversions.allows(source.name(), target.name(), context))
                || (source.hasLabels()
                        && target.hasLabels()
                        && source.onWire().oid() != target.onWire().oid())) {
            return Optional.empty();
        }
        OptionalInt parameter = value.parameter();
        if (source.isArray() && target.dimensions() > source.dimensions() && parameter.isPresent()) {
            // A declared type does not say how many dimensions an array has, so its place does.
            parameters.put(parameter.getAsInt(), source.withDimensions(target.dimensions()));
            return convert(parameter(parameter.getAsInt()), target, context);
        }
        return Optional.of(fit(change(value, target), target, context));
    }

    private Value typed(Value untyped, SqlType target) {
        SqlType plain = target.plain();
        OptionalInt parameter = untyped.parameter();
        if (parameter.isPresent()) {
            parameters.putIfAbsent(parameter.getAsInt(), plain);
            return parameter(parameter.getAsInt());
        }
        if (untyped.isNull()) {
            return Constants.of(
                    Datum.NULL, plain.is(BaseType.NUMERIC) ? SqlType.numeric(0, false) : target.withoutModifier());
        }
        if (target.hasLabels() && target.isArray()) {
            Value labels = read(untyped.constantText().orElseThrow(), SqlType.TEXT.withDimensions(target.dimensions()));
            return change(labels, plain.withDimensions(labels.type().dimensions()));
        }
        if (target.is(BaseType.INTERVAL)) {
            // In interval '90' day, the type's fields tell what the number counts.
            return read(untyped.constantText().orElseThrow(), target).as(plain);
        }
        return rules.find("cast(unknown," + target.name() + ")")
                .map(rule -> apply(rule, plain, untyped))
                .orElseGet(() -> {
                    Value value = read(untyped.constantText().orElseThrow(), plain);
                    typing.localTimes().note(untyped, plain, requireNonNull(value.constant()));
                    return value;
                });
    }

    private Value read(String text, SqlType type) {
        Datum datum = Constants.read(type.onWire(), text, typing.environment().style());
        boolean empty = datum instanceof Datum.Array array && array.elements().isEmpty();
        return empty ? new Value(Sql.of("CAST([] AS $1)", type), type, null, datum) : Constants.of(datum, type);
    }

    private Value change(Value value, SqlType wanted) {
        SqlType source = value.type();
        if (source.name().equals(wanted.name())) {
            return value;
        }
        SqlType target = wanted.plain();
        if (value.isNull()) {
            return typed(Value.NULL, target);
        }
        if (source.isArray() && target.isArray()) {
            return eachElement(
                    value.hasOwnScale() ? value.packed() : value, element -> change(element, target.element()));
        }
        if (source.hasLabels() && source.isArray()) {
            return change(value.as(SqlType.TEXT.withDimensions(source.dimensions())), target);
        }
        if (target.hasLabels() && target.isArray()) {
            return change(change(value, SqlType.TEXT.withDimensions(target.dimensions())), target);
        }
        Optional<Rule> own = rules.find("cast(" + source.name() + "," + target.name() + ")");
        if (isNumber(value.constant()) && isNumber(target) && (source.isInteger() || !target.isInteger())) {
            return read(numberText(value), target);
        }
        if (own.isPresent()) {
            return apply(own.get(), target.is(BaseType.BIT) && source.isInteger() ? wanted : target, value);
        }
        if (Conversions.isString(source)
                && Conversions.isString(target)
                && (source.is(BaseType.TEXT) || target.is(BaseType.TEXT))) {
            return value.as(target);
        }
        // Other types reach the string types through text.
        if ((Conversions.isString(source) && !source.is(BaseType.TEXT))
                || (Conversions.isString(target) && !target.is(BaseType.TEXT))) {
            return change(change(value, SqlType.TEXT), target);
        }
        String general = source.isArray() ? "anyarray," + target.name() : source.name() + ",*";
        return rules.find("cast(" + general + ")", "cast(*," + target.name() + ")")
                .map(rule -> apply(rule, target, value))
                .orElseGet(() -> value.castTo(target));
    }

    private static boolean isNumber(@Nullable Datum constant) {
        return constant instanceof Datum.Int || constant instanceof Datum.Numeric;
    }

    private static boolean isNumber(SqlType type) {
        return type.isInteger() || type.is(BaseType.NUMERIC) || type.is(BaseType.FLOAT4) || type.is(BaseType.FLOAT8);
    }

    private static String numberText(Value number) {
        return number.constant() instanceof Datum.Numeric numeric
                ? numeric.value().toPlainString()
                : Long.toString(number.constantInteger().orElseThrow());
    }

    private Value fit(Value value, SqlType target, Context context) {
        if (target.modifier() == PgType.NO_MODIFIER) {
            return context == Context.EXPLICIT ? value.as(value.type().withoutModifier()) : value;
        }
        if (value.type().modifier() == target.modifier()) {
            return value;
        }
        if (value.type().isArray()) {
            return eachElement(value, element -> fit(element, target.element(), context));
        }
        Value explicit = Constants.bool(context == Context.EXPLICIT);
        return rules.find("fit(" + target.name() + ")")
                .map(rule -> apply(rule, target, value, explicit))
                .orElseGet(() -> value.castTo(target));
    }

    /** Applies the rule of this name for the type, if it has one, to the value or each of its elements. */
    Value byElement(String name, Value value, SqlType column) {
        if (value.type().isOpaque() || column.isOpaque()) {
            return value;
        }
        return rules.find(name + "(" + column.element().name() + ")")
                .map(rule -> eachElement(value, element -> apply(rule, column.element(), element)))
                .orElse(value);
    }

    static Value eachElement(Value value, UnaryOperator<Value> operation) {
        SqlType type = value.type();
        if (!type.isArray()) {
            return operation.apply(value);
        }
        Value before = value.element("_c");
        Value after = eachElement(before, operation);
        return after.sql().equals(before.sql())
                ? value.as(after.type().array())
                : after.as(after.type().array())
                        .map(form -> Sql.of("list_transform($1, lambda $2: $3)", value, before, form));
    }

    /** Gives values of one type the same modifier and scale, as the branches of CASE or UNION need. */
    List<Value> alike(List<Value> values) {
        List<SqlType> types =
                Value.types(values.stream().filter(value -> !value.isNull()).toList());
        if (values.stream().anyMatch(value -> value.type().isOpaque())) {
            SqlType only = types.stream().distinct().count() == 1 ? types.getFirst() : SqlType.OPAQUE;
            return values.stream().map(value -> value.unpacked().as(only)).toList();
        }
        if (types.isEmpty()) {
            return values;
        }
        SqlType shared = Conversions.common(types).orElseThrow();
        SqlType common = types.size() == values.size() ? shared : shared.withoutModifier();
        return values.stream().map(value -> rescaled(value, common)).toList();
    }

    /** DuckDB's own common type for unlike decimals gives up digits after the point when it runs out of them. */
    private static Value rescaled(Value value, SqlType common) {
        if (common.isPacked()) {
            return value.packed().as(common);
        }
        if (value.type().scale() == common.scale()) {
            boolean keepsOwnScale = common.scaleVaries() && !value.type().scaleVaries() && !value.isNull();
            return keepsOwnScale ? withScaleOf(value, value.as(common)) : value.as(common);
        }
        Value cast = value.constant() instanceof Datum.Numeric(var number) && number.scale() <= common.scale()
                ? Constants.of(new Datum.Numeric(number.setScale(common.scale())), common)
                : value.castTo(common);
        return value.isNull() ? Value.NULL.as(common) : withScaleOf(value, cast.as(common));
    }

    private static Value withScaleOf(Value original, Value padded) {
        Formula own = Formula.of(original.type().isArray() ? original.packed() : original);
        return new Value(padded.sql(), padded.type(), own.as(Formula.Role.SCALED), original.constant());
    }

    private Value apply(Rule rule, SqlType target, Value... arguments) {
        return rule.apply(new Invocation("cast", List.of(arguments), target, false, Aggregation.NONE, typing));
    }
}
