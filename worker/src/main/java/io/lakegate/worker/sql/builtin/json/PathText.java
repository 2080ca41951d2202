package io.lakegate.worker.sql.builtin.json;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.value.input.JsonValue;
import java.util.Locale;

/** The text that PostgreSQL shows for a jsonpath, which is also how one is stored. */
final class PathText {
    private static final int TIGHTEST = 6;

    private PathText() {}

    static String of(Path.Whole whole) {
        return (whole.lax() ? "" : "strict ") + text(whole.path(), true);
    }

    static String name(Path.Method method) {
        return method.name().toLowerCase(Locale.ROOT);
    }

    private static String text(Path path, boolean parentheses) {
        String bare = switch (path) {
            case Path.Place.ROOT -> "$";
            case Path.Place.CURRENT -> "@";
            case Path.Place.LAST -> "last";
            case Path.Variable variable -> "$" + Documents.quoted(variable.name());
            case Path.Constant constant -> constant.value().toJsonb();
            case Path.Access access -> base(access.base()) + step(access.step());
            case Path.Arithmetic(String operator, Path left, Path right) -> binary(path, left, operator, right);
            case Path.Comparison(String operator, Path left, Path right) -> binary(path, left, operator, right);
            case Path.Logical logical -> binary(path, logical.left(), logical.operator(), logical.right());
            case Path.Signed signed -> signed.sign() + operand(signed.operand(), path);
            case Path.Not not -> "!(" + text(not.operand(), false) + ")";
            case Path.IsUnknown unknown -> "(" + text(unknown.operand(), false) + ") is unknown";
            case Path.Exists exists -> "exists (" + text(exists.operand(), false) + ")";
            case Path.LikeRegex like ->
                text(like.operand(), true) + " like_regex " + Documents.quoted(like.written())
                        + (like.flags().isEmpty() ? "" : " flag " + Documents.quoted(like.flags()));
        };
        return parentheses && (priority(path) < TIGHTEST || path instanceof Path.LikeRegex) ? "(" + bare + ")" : bare;
    }

    private static String base(Path base) {
        boolean number = base instanceof Path.Constant(JsonValue value) && Kind.of(value) == Kind.NUMBER;
        return number || base instanceof Path.Predicate ? "(" + text(base, false) + ")" : text(base, true);
    }

    private static String binary(Path whole, Path left, String operator, Path right) {
        return operand(left, whole) + " " + operator + " " + operand(right, whole);
    }

    private static String operand(Path operand, Path whole) {
        return text(operand, priority(operand) <= priority(whole));
    }

    private static int priority(Path path) {
        return switch (path) {
            case Path.Logical logical -> logical.operator().equals("||") ? 0 : 1;
            case Path.Comparison _ -> 2;
            case Path.Arithmetic arithmetic -> "+-".contains(arithmetic.operator()) ? 3 : 4;
            case Path.Signed _ -> 5;
            default -> TIGHTEST;
        };
    }

    private static String step(Path.Step step) {
        return switch (step) {
            case Path.Wildcard wildcard -> wildcard == Path.Wildcard.MEMBERS ? ".*" : "[*]";
            case Path.Method method -> "." + name(method) + "()";
            case Path.Key key -> "." + Documents.quoted(key.name());
            case Path.Filter filter -> "?(" + text(filter.condition(), false) + ")";
            case Path.Subscripts subscripts ->
                subscripts.ranges().stream().map(PathText::range).collect(joining(",", "[", "]"));
            case Path.Descendants(int first, int last) when first == 0 && last == Path.Descendants.DEEPEST -> ".**";
            case Path.Descendants(int first, int last) ->
                ".**{" + level(first) + (first == last ? "" : " to " + level(last)) + "}";
        };
    }

    private static String range(Path.Range range) {
        Path to = range.to();
        return text(range.from(), false) + (to == null ? "" : " to " + text(to, false));
    }

    private static String level(int depth) {
        return depth == Path.Descendants.DEEPEST ? "last" : Integer.toString(depth);
    }
}
