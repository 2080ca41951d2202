package io.lakegate.worker.sql.builtin.json;

import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.sql.builtin.text.regex.Regex;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression of the SQL/JSON path language. It gives a sequence of items. */
sealed interface Path {
    /** A jsonpath value. In lax mode arrays are wrapped and unwrapped as needed, and a missing part is no error. */
    record Whole(boolean lax, Path path) {}

    /** {@code $}, {@code @} and {@code last}. */
    enum Place implements Path {
        ROOT,
        CURRENT,
        LAST
    }

    record Variable(String name) implements Path {}

    record Constant(JsonValue value) implements Path {}

    record Access(Path base, Step step) implements Path {}

    record Arithmetic(String operator, Path left, Path right) implements Path {}

    record Signed(String sign, Path operand) implements Path {}

    /** Is true, false or unknown. */
    sealed interface Predicate extends Path {}

    /** Also {@code starts with}. */
    record Comparison(String operator, Path left, Path right) implements Predicate {}

    record Logical(String operator, Predicate left, Predicate right) implements Predicate {}

    record Not(Predicate operand) implements Predicate {}

    record IsUnknown(Predicate operand) implements Predicate {}

    record Exists(Path operand) implements Predicate {}

    record LikeRegex(Path operand, String written, String flags, Regex pattern) implements Predicate {}

    sealed interface Step {}

    enum Wildcard implements Step {
        MEMBERS,
        ELEMENTS
    }

    enum Method implements Step {
        TYPE,
        SIZE,
        DOUBLE,
        CEILING,
        FLOOR,
        ABS,
        KEYVALUE
    }

    record Key(String name) implements Step {}

    record Subscripts(List<Range> ranges) implements Step {}

    record Range(Path from, @Nullable Path to) {}

    /** {@code .**}, between two depths. */
    record Descendants(int first, int last) implements Step {
        static final int DEEPEST = Integer.MAX_VALUE;
    }

    record Filter(Predicate condition) implements Step {}
}
