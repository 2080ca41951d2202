package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.builtin.json.Path.Predicate;
import io.lakegate.worker.sql.builtin.text.regex.Regex;
import io.lakegate.worker.sql.builtin.text.regex.RegexFlags;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Reads a jsonpath. Predicates and values share one grammar, and each operator checks which it was given. */
final class PathParser {
    /** Bounds the depth of everything that walks a path. */
    private static final int MOST_PARTS = 500;

    private static final Set<String> COMPARISONS = Set.of("==", "!=", "<>", "<", "<=", ">", ">=");

    private final PathTokens tokens;
    private int parts;
    private int filters;
    private int subscripts;

    private PathParser(String text) {
        tokens = new PathTokens(text);
    }

    static Path.Whole parse(String text) {
        if (text.isBlank()) {
            throw SqlState.INVALID_TEXT_REPRESENTATION.error("invalid input syntax for type jsonpath: \"%s\"", text);
        }
        PathParser parser = new PathParser(text);
        boolean lax = parser.tokens.accept("lax") || !parser.tokens.accept("strict");
        Path path = parser.disjunction();
        parser.tokens.expect("");
        return new Path.Whole(lax, path);
    }

    private Path disjunction() {
        return logical("||", () -> logical("&&", this::comparison));
    }

    private Path logical(String operator, Supplier<Path> operand) {
        Path left = operand.get();
        while (tokens.accept(operator)) {
            left = new Path.Logical(operator, predicate(left), predicate(operand.get()));
        }
        return left;
    }

    private Path comparison() {
        if (tokens.accept("!")) {
            return new Path.Not(predicate(signed()));
        }
        Path left = sum();
        if (COMPARISONS.contains(tokens.peek())) {
            return new Path.Comparison(tokens.take().replace("<>", "!="), value(left), value(sum()));
        }
        if (tokens.accept("starts")) {
            tokens.expect("with");
            Path prefix = tokens.atVariable()
                    ? new Path.Variable(tokens.variable())
                    : new Path.Constant(new JsonValue.Text(tokens.string()));
            return new Path.Comparison("starts with", value(left), prefix);
        }
        if (tokens.accept("like_regex")) {
            String pattern = tokens.string();
            String flags = tokens.accept("flag") ? tokens.string() : "";
            return new Path.LikeRegex(value(left), pattern, flags, compiled(pattern, flags));
        }
        return left;
    }

    private Path sum() {
        return arithmetic(Set.of("+", "-"), () -> arithmetic(Set.of("*", "/", "%"), this::signed));
    }

    private Path arithmetic(Set<String> operators, Supplier<Path> operand) {
        Path left = operand.get();
        while (operators.contains(tokens.peek())) {
            left = new Path.Arithmetic(tokens.take(), value(left), value(operand.get()));
        }
        return left;
    }

    private Path signed() {
        count();
        if (Set.of("+", "-").contains(tokens.peek())) {
            String sign = tokens.take();
            Path operand = value(signed());
            if (operand instanceof Path.Constant(JsonValue number) && Kind.of(number) == Kind.NUMBER) {
                BigDecimal size = Documents.number(number);
                return sign.equals("+") ? operand : new Path.Constant(Documents.of(size.negate()));
            }
            return new Path.Signed(sign, operand);
        }
        Path path = primary();
        while (Set.of(".", "[", "?").contains(tokens.peek())) {
            count();
            path = new Path.Access(path, step());
        }
        return path;
    }

    private Path primary() {
        if (tokens.peek().equals("(")) {
            Path inner = parenthesised();
            if (tokens.accept("is")) {
                tokens.expect("unknown");
                return new Path.IsUnknown(predicate(inner));
            }
            return inner;
        }
        if (tokens.accept("exists")) {
            return new Path.Exists(value(parenthesised()));
        }
        if (tokens.accept("$")) {
            return Path.Place.ROOT;
        }
        if (tokens.accept("@")) {
            return within(filters, Path.Place.CURRENT, "@ is not allowed in root expressions");
        }
        if (tokens.accept("last")) {
            return within(subscripts, Path.Place.LAST, "LAST is allowed only in array subscripts");
        }
        return tokens.atVariable() ? new Path.Variable(tokens.variable()) : new Path.Constant(constant());
    }

    private JsonValue constant() {
        if (tokens.atNumber()) {
            return Documents.of(PathOperations.numeric(new JsonValue.Literal(tokens.take())));
        }
        if (tokens.peek().equals("true") || tokens.peek().equals("false")) {
            return new JsonValue.Literal(tokens.take());
        }
        return tokens.accept("null") ? new JsonValue.Null() : new JsonValue.Text(tokens.string());
    }

    private Path parenthesised() {
        tokens.expect("(");
        Path inner = disjunction();
        tokens.expect(")");
        return inner;
    }

    private Path.Step step() {
        if (tokens.accept("?")) {
            filters++;
            Predicate condition = predicate(parenthesised());
            filters--;
            return new Path.Filter(condition);
        }
        if (tokens.accept("[")) {
            Path.Step step = tokens.accept("*") ? Path.Wildcard.ELEMENTS : ranges();
            tokens.expect("]");
            return step;
        }
        tokens.expect(".");
        if (tokens.accept("*")) {
            return Path.Wildcard.MEMBERS;
        }
        if (tokens.accept("**")) {
            return descendants();
        }
        if (tokens.atString()) {
            return new Path.Key(tokens.string());
        }
        String name = tokens.word();
        return tokens.peek().equals("(") ? method(name) : new Path.Key(name);
    }

    private Path.Step ranges() {
        List<Path.Range> ranges = new ArrayList<>();
        subscripts++;
        do {
            ranges.add(new Path.Range(value(sum()), tokens.accept("to") ? value(sum()) : null));
        } while (tokens.accept(","));
        subscripts--;
        return new Path.Subscripts(ranges);
    }

    private Path.Step descendants() {
        if (!tokens.accept("{")) {
            return new Path.Descendants(0, Path.Descendants.DEEPEST);
        }
        int first = level();
        int last = tokens.accept("to") ? level() : first;
        tokens.expect("}");
        return new Path.Descendants(first, last);
    }

    private int level() {
        if (tokens.peek().matches("\\d{1,9}")) {
            return Integer.parseInt(tokens.take());
        }
        tokens.expect("last");
        return Path.Descendants.DEEPEST;
    }

    private Path.Step method(String name) {
        if (name.equalsIgnoreCase("datetime")) {
            throw SqlException.unsupported("the jsonpath method .datetime()")
                    .withHint("Take the text with ->> and cast it.");
        }
        Path.Method method = Arrays.stream(Path.Method.values())
                .filter(known -> known.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(tokens::unexpected);
        tokens.expect("(");
        tokens.expect(")");
        return method;
    }

    private static Regex compiled(String pattern, String flags) {
        if (!flags.matches("[ismxq]*")) {
            throw SqlState.SYNTAX_ERROR
                    .error("invalid input syntax for type jsonpath")
                    .withDetail("LIKE_REGEX takes the flags i, s, m, x and q.");
        }
        if (flags.contains("x") && !flags.contains("q")) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "XQuery \"x\" flag (expanded regular expressions) is not implemented");
        }
        // Without s a dot stops at a newline, and with m the anchors match beside one.
        String newlines = flags.contains("s") ? (flags.contains("m") ? "w" : "s") : (flags.contains("m") ? "n" : "p");
        return Regex.of(pattern, RegexFlags.NONE.with(flags.replaceAll("[^iq]", "") + newlines));
    }

    private static Path within(int enclosing, Path place, String complaint) {
        if (enclosing == 0) {
            throw SqlState.SYNTAX_ERROR.error(complaint);
        }
        return place;
    }

    private Predicate predicate(Path path) {
        if (path instanceof Predicate predicate) {
            return predicate;
        }
        throw tokens.unexpected();
    }

    private Path value(Path path) {
        if (path instanceof Predicate) {
            throw tokens.unexpected();
        }
        return path;
    }

    private void count() {
        if (++parts > MOST_PARTS) {
            throw SqlState.STATEMENT_TOO_COMPLEX.error("jsonpath has more than %d operands and accessors", MOST_PARTS);
        }
    }
}
