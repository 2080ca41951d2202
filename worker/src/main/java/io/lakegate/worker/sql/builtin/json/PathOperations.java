package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.builtin.number.NumericMath;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

/** A path's arithmetic and item methods. */
final class PathOperations {
    /** PostgreSQL keeps this many digits when it makes a numeric of a double. */
    private static final MathContext DOUBLE_DIGITS = new MathContext(15, RoundingMode.HALF_EVEN);

    private PathOperations() {}

    static JsonValue arithmetic(String operator, List<JsonValue> lefts, List<JsonValue> rights) {
        BigDecimal left = single(lefts, "left", operator);
        BigDecimal right = single(rights, "right", operator);
        BigDecimal result = switch (operator) {
            case "+" -> left.add(right);
            case "-" -> left.subtract(right);
            case "*" -> left.multiply(right);
            case "/" -> NumericMath.divide(left, right);
            default -> NumericMath.remainder(left, right);
        };
        return Documents.of(result);
    }

    static JsonValue signed(String sign, JsonValue item) {
        if (Kind.of(item) != Kind.NUMBER) {
            throw SqlState.SQL_JSON_NUMBER_NOT_FOUND.error(
                    "operand of unary jsonpath operator %s is not a numeric value", sign);
        }
        return sign.equals("-") ? Documents.of(numeric(item).negate()) : item;
    }

    static List<JsonValue> method(Path.Method method, JsonValue item, IntSupplier objectId) {
        return switch (method) {
            case TYPE -> List.of(new JsonValue.Text(Kind.of(item).word()));
            case SIZE -> only(BigDecimal.valueOf(Documents.unwrapped(item).size()));
            case ABS -> only(operand(method, item).abs());
            case FLOOR -> only(operand(method, item).setScale(0, RoundingMode.FLOOR));
            case CEILING -> only(operand(method, item).setScale(0, RoundingMode.CEILING));
            case DOUBLE -> only(asDouble(item));
            case KEYVALUE -> pairs(item, objectId.getAsInt());
        };
    }

    private static List<JsonValue> only(BigDecimal number) {
        return List.of(Documents.of(number));
    }

    private static BigDecimal asDouble(JsonValue item) {
        try {
            BigDecimal number = item instanceof JsonValue.Text text
                    ? new BigDecimal(text.value().strip())
                    : operand(Path.Method.DOUBLE, item);
            BigDecimal nearest = new BigDecimal(number.doubleValue());
            return item instanceof JsonValue.Text ? nearest.round(DOUBLE_DIGITS).stripTrailingZeros() : number;
        } catch (NumberFormatException e) {
            String message = "argument of jsonpath item method .double() is not a valid double precision number";
            throw new SqlException(SqlState.NON_NUMERIC_SQL_JSON_ITEM, message, e);
        }
    }

    private static List<JsonValue> pairs(JsonValue item, int id) {
        if (!(item instanceof JsonValue.Members object)) {
            throw SqlState.SQL_JSON_OBJECT_NOT_FOUND.error(
                    "jsonpath item method .keyvalue() can only be applied to an object");
        }
        return Documents.inKeyOrder(object).stream()
                .<JsonValue>map(member -> new JsonValue.Members(Map.of(
                        "id", Documents.of(BigDecimal.valueOf(id)),
                        "key", new JsonValue.Text(member.getKey()),
                        "value", member.getValue())))
                .toList();
    }

    private static BigDecimal operand(Path.Method method, JsonValue item) {
        if (Kind.of(item) != Kind.NUMBER) {
            throw SqlState.NON_NUMERIC_SQL_JSON_ITEM.error(
                    "jsonpath item method .%s() can only be applied to a numeric value", PathText.name(method));
        }
        return numeric(item);
    }

    private static BigDecimal single(List<JsonValue> items, String side, String operator) {
        if (items.size() != 1 || Kind.of(items.getFirst()) != Kind.NUMBER) {
            throw SqlState.SINGLETON_SQL_JSON_ITEM_REQUIRED.error(
                    "%s operand of jsonpath operator %s is not a single numeric value", side, operator);
        }
        return numeric(items.getFirst());
    }

    /** Through jsonb's text, which has numeric's scale and refuses what is past its range. */
    static BigDecimal numeric(JsonValue number) {
        return new BigDecimal(number.toJsonb());
    }
}
