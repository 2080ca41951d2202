package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.input.JsonValue;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The three-valued logic of paths. An error in an operand makes a predicate unknown. */
final class PathPredicates {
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

    private PathPredicates() {}

    static Truth test(Path.Predicate predicate, PathEvaluation evaluation) {
        try {
            return switch (predicate) {
                case Path.Logical logical -> logical(logical, evaluation);
                case Path.Not not -> {
                    Truth operand = test(not.operand(), evaluation);
                    yield operand == Truth.UNKNOWN ? operand : Truth.of(operand == Truth.FALSE);
                }
                case Path.IsUnknown unknown -> Truth.of(test(unknown.operand(), evaluation) == Truth.UNKNOWN);
                case Path.Exists exists -> Truth.of(evaluation.exists(exists.operand()));
                case Path.LikeRegex like ->
                    any(
                            evaluation.operands(like.operand()),
                            evaluation,
                            item -> item instanceof JsonValue.Text text
                                    ? Truth.of(like.pattern()
                                            .occursIn(text.value().codePoints().toArray()))
                                    : Truth.UNKNOWN);
                case Path.Comparison(String operator, Path left, Path right) -> {
                    List<JsonValue> firsts = evaluation.operands(left);
                    List<JsonValue> seconds =
                            operator.equals("starts with") ? evaluation.items(right) : evaluation.operands(right);
                    yield any(
                            firsts,
                            evaluation,
                            first -> any(seconds, evaluation, second -> compare(first, operator, second)));
                }
            };
        } catch (SqlException error) {
            PathEvaluation.ignore(error);
            return Truth.UNKNOWN;
        }
    }

    private static Truth logical(Path.Logical logical, PathEvaluation evaluation) {
        Truth deciding = Truth.of(logical.operator().equals("||"));
        Truth left = test(logical.left(), evaluation);
        if (left == deciding) {
            return left;
        }
        Truth right = test(logical.right(), evaluation);
        return right == deciding || right == Truth.UNKNOWN ? right : left;
    }

    /** In lax mode one true item outweighs the unknown ones, and in strict mode one unknown item outweighs all. */
    private static Truth any(List<JsonValue> items, PathEvaluation evaluation, Function<JsonValue, Truth> test) {
        Truth deciding = evaluation.isLax() ? Truth.TRUE : Truth.UNKNOWN;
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
        int order = Arrays.compareUnsigned(JsonbOrder.key(left), JsonbOrder.key(right));
        if (operator.equals("!=")) {
            return Truth.of(order != 0);
        }
        return Truth.of(operator.contains(order == 0 ? "=" : order < 0 ? "<" : ">"));
    }
}
