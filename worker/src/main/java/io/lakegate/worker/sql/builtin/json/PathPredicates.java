package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.builtin.text.regex.Regex;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The three-valued logic of paths. An error in an operand makes a predicate unknown. */
record PathPredicates(PathEvaluation evaluation) {
    enum Truth {
        FALSE,
        UNKNOWN,
        TRUE;

        static Truth of(boolean known) {
            return known ? TRUE : FALSE;
        }

        JsonValue asItem() {
            return this == UNKNOWN ? new JsonValue.Null() : new JsonValue.Literal(Boolean.toString(this == TRUE));
        }
    }

    Truth test(Path.Predicate predicate) {
        try {
            return switch (predicate) {
                case Path.Logical logical -> logical(logical);
                case Path.Not not -> {
                    Truth operand = test(not.operand());
                    yield operand == Truth.UNKNOWN ? operand : Truth.of(operand == Truth.FALSE);
                }
                case Path.IsUnknown unknown -> Truth.of(test(unknown.operand()) == Truth.UNKNOWN);
                case Path.Exists exists -> Truth.of(evaluation.exists(exists.operand()));
                case Path.LikeRegex like ->
                    any(evaluation.operands(like.operand()), item -> matches(item, like.pattern()));
                case Path.Comparison(String operator, Path left, Path right) -> {
                    List<JsonValue> firsts = evaluation.operands(left);
                    List<JsonValue> seconds =
                            operator.equals("starts with") ? evaluation.items(right) : evaluation.operands(right);
                    yield any(firsts, first -> any(seconds, second -> compare(first, operator, second)));
                }
            };
        } catch (SqlException error) {
            PathEvaluation.ignore(error);
            return Truth.UNKNOWN;
        }
    }

    private static Truth matches(JsonValue item, Regex pattern) {
        return item instanceof JsonValue.Text(String text)
                ? Truth.of(pattern.occursIn(text.codePoints().toArray()))
                : Truth.UNKNOWN;
    }

    private Truth logical(Path.Logical logical) {
        Truth deciding = Truth.of(logical.operator().equals("||"));
        Truth left = test(logical.left());
        if (left == deciding) {
            return left;
        }
        Truth right = test(logical.right());
        return right == deciding || right == Truth.UNKNOWN ? right : left;
    }

    /** In lax mode one true item outweighs the unknown ones, and in strict mode one unknown item outweighs all. */
    private Truth any(List<JsonValue> items, Function<JsonValue, Truth> test) {
        Truth deciding = evaluation.lax ? Truth.TRUE : Truth.UNKNOWN;
        Truth result = Truth.FALSE;
        for (JsonValue item : items) {
            Truth truth = test.apply(item);
            if (truth == deciding) {
                return truth;
            }
            result = truth == Truth.FALSE ? result : truth;
        }
        return result;
    }

    private static Truth compare(JsonValue left, String operator, JsonValue right) {
        if (operator.equals("starts with")) {
            return left instanceof JsonValue.Text text && right instanceof JsonValue.Text prefix
                    ? Truth.of(text.value().startsWith(prefix.value()))
                    : Truth.UNKNOWN;
        }
        Kind kind = Kind.of(left);
        if (kind != Kind.of(right)) {
            return kind == Kind.NULL || Kind.of(right) == Kind.NULL ? Truth.of(operator.equals("!=")) : Truth.UNKNOWN;
        }
        if (!kind.isScalar()) {
            return Truth.UNKNOWN;
        }
        int order = order(left, right);
        if (operator.equals("!=")) {
            return Truth.of(order != 0);
        }
        return Truth.of(operator.contains(order == 0 ? "=" : order < 0 ? "<" : ">"));
    }

    /** Of two scalars of one kind. */
    private static int order(JsonValue left, JsonValue right) {
        if (left instanceof JsonValue.Text(String first) && right instanceof JsonValue.Text(String second)) {
            return Arrays.compareUnsigned(
                    first.getBytes(StandardCharsets.UTF_8), second.getBytes(StandardCharsets.UTF_8));
        }
        return Kind.of(left) == Kind.NUMBER
                ? Documents.number(left).compareTo(Documents.number(right))
                : left.toJsonb().compareTo(right.toJsonb());
    }
}
