package io.lakegate.worker.sql.builtin.number;

import io.lakegate.worker.sql.rules.Cancellation;
import io.lakegate.worker.sql.rules.Formula.Step;
import io.lakegate.worker.sql.rules.Vectors;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a {@link Formula} on vectors. Each step tries a row's short form first, and else takes it as a BigDecimal. */
final class Calculator {
    private static final int KEPT_OPERANDS = 8;
    /** Its vectors are large, so there are only as many as have run at once. */
    private static final Queue<Calculator> IDLE = new ConcurrentLinkedQueue<>();

    private static final Map<String, Step> STEPS =
            Stream.of(Step.values()).collect(Collectors.toMap(Step::name, step -> step));

    private final List<Numbers> stack = new ArrayList<>();
    private final byte[] buffer = new byte[PackedForm.BUFFER_SIZE];
    private int depth;
    private int size;

    private Calculator() {}

    /** The first argument is the program, and the rest are its operands. */
    static void run(Vectors vectors) {
        Calculator calculator = Objects.requireNonNullElseGet(IDLE.poll(), Calculator::new);
        calculator.compute(vectors);
        if (calculator.stack.size() <= KEPT_OPERANDS) {
            calculator.stack.forEach(Numbers::forgetLongForms);
            IDLE.add(calculator);
        }
    }

    private void compute(Vectors vectors) {
        size = vectors.size();
        depth = 0;
        List<String> words = List.of(vectors.constantText(0).split(" ", -1));
        int operands = 0;
        for (int at = 0; at < words.size(); at++) {
            Step step = STEPS.get(words.get(at));
            switch (step) {
                case null -> push().fill(NumberInput.parse(words.get(at)), size);
                case READ -> NumberInput.read(vectors.argument(++operands), size, 15, buffer, push());
                case READ_REAL -> NumberInput.read(vectors.argument(++operands), size, 6, buffer, push());
                case READ_SUM -> NumberInput.readSums(vectors.argument(++operands), size, push());
                case KEY -> {
                    NumberOutput.writeKeys(top(), size, buffer, vectors.result());
                    return;
                }
                default -> {
                    Step next = at + 1 < words.size() ? STEPS.get(words.get(at + 1)) : null;
                    if (RoundedFunctions.has(step) && next != null && next.rounding() != null) {
                        at += 2;
                        applyAndRound(step, next, number(words, at));
                    } else if (step.hasTwoOperands()) {
                        combine(step);
                    } else {
                        change(step, step.hasNumber() ? number(words, ++at) : 0);
                    }
                }
            }
        }
        NumberOutput.write(top(), size, buffer, vectors.result());
    }

    private static int number(List<String> words, int at) {
        try {
            return Math.clamp(Integer.parseInt(at < words.size() ? words.get(at) : ""), -1_000_000, 1_000_000);
        } catch (NumberFormatException _) {
            throw Vectors.mismatch();
        }
    }

    private Numbers push() {
        if (depth == stack.size()) {
            stack.add(new Numbers());
        }
        return stack.get(depth++);
    }

    private Numbers top() {
        if (depth == 0) {
            throw Vectors.mismatch();
        }
        return stack.get(depth - 1);
    }

    private Numbers pop() {
        Numbers top = top();
        depth--;
        return top;
    }

    private void applyAndRound(Step step, Step rounding, int digits) {
        Numbers right = step.hasTwoOperands() ? pop() : top();
        Numbers left = top();
        RoundingMode mode = Objects.requireNonNull(rounding.rounding());
        for (int row = 0; row < size; row++) {
            if ((left.scales[row] | right.scales[row]) >= 0
                    && RoundedFunctions.apply(step, left, right, row, digits, mode)) {
                continue;
            }
            if (step.hasTwoOperands()) {
                combine(step, left, right, row);
            } else {
                change(step, 0, left, row);
            }
            change(rounding, digits, left, row);
        }
    }

    private void combine(Step step) {
        Numbers right = pop();
        Numbers left = top();
        if (step == Step.MULTIPLY) {
            // The commonest step has a loop of its own, into which the compiler can put it whole.
            for (int row = 0; row < size; row++) {
                if ((left.scales[row] | right.scales[row]) < 0 || !ShortArithmetic.multiply(left, right, row)) {
                    combine(step, left, right, row);
                }
            }
            return;
        }
        boolean chooses = step == Step.GREATEST || step == Step.LEAST;
        for (int row = 0; row < size; row++) {
            if (!chooses) {
                combine(step, left, right, row);
            } else if (right.scales[row] != Numbers.NULL
                    && (left.scales[row] == Numbers.NULL
                            || left.compare(row, right) == (step == Step.LEAST ? 1 : -1))) {
                left.copy(row, right);
            }
        }
    }

    private static void combine(Step step, Numbers left, Numbers right, int row) {
        if ((left.scales[row] | right.scales[row]) >= 0 && combineShort(step, left, right, row)) {
            return;
        }
        if (left.scales[row] == Numbers.NULL || right.scales[row] == Numbers.NULL) {
            left.scales[row] = Numbers.NULL;
        } else {
            Cancellation.check();
            left.set(row, exactly(step, left.finite(row), right.finite(row)));
        }
    }

    private static boolean combineShort(Step step, Numbers left, Numbers right, int row) {
        return switch (step) {
            case ADD, SUBTRACT -> ShortArithmetic.add(left, right, row, step == Step.SUBTRACT);
            case MULTIPLY -> ShortArithmetic.multiply(left, right, row);
            case DIVIDE -> ShortFunctions.divide(left, right, row);
            case VARIANCE -> !left.isZero(row) && ShortFunctions.divide(left, right, row);
            case QUOTIENT, REMAINDER -> ShortArithmetic.divideWhole(left, right, row, step == Step.REMAINDER);
            case POWER -> ShortFunctions.power(left, right, row);
            case LOG -> ShortFunctions.log(left, right, row);
            case RESCALE, RESCALE_DOWN ->
                ShortArithmetic.round(
                        left,
                        row,
                        Math.clamp(right.low[row], -1000, 1000),
                        step == Step.RESCALE ? RoundingMode.HALF_UP : RoundingMode.DOWN);
            default -> false;
        };
    }

    /** A step of two operands, for any values. */
    static BigDecimal exactly(Step step, BigDecimal left, BigDecimal right) {
        return switch (step) {
            case ADD -> left.add(right);
            case SUBTRACT -> left.subtract(right);
            case MULTIPLY -> left.multiply(right);
            case DIVIDE -> NumericMath.divide(left, right);
            case VARIANCE -> left.signum() == 0 ? BigDecimal.ZERO : NumericMath.divide(left, right);
            case QUOTIENT -> NumericMath.quotient(left, right);
            case REMAINDER -> NumericMath.remainder(left, right);
            case POWER -> NumericMath.power(left, right);
            case LOG -> NumericMath.log(left, right);
            case RESCALE -> NumericMath.round(left, right.intValue(), RoundingMode.HALF_UP);
            case RESCALE_DOWN -> NumericMath.round(left, right.intValue(), RoundingMode.DOWN);
            default -> throw new IllegalArgumentException(step + " does not take two operands");
        };
    }

    private void change(Step step, int number) {
        Numbers numbers = top();
        for (int row = 0; row < size; row++) {
            change(step, number, numbers, row);
        }
    }

    private static void change(Step step, int number, Numbers numbers, int row) {
        int scale = numbers.scales[row];
        if (scale == Numbers.NULL || (scale >= 0 && changeShort(step, number, numbers, row))) {
            return;
        }
        Cancellation.check();
        Number value = numbers.get(row);
        if (step == Step.CLAMP) {
            BigDecimal limit = BigDecimal.ONE.scaleByPowerOfTen(number);
            numbers.set(
                    row,
                    value instanceof BigDecimal finite
                            ? finite.min(limit).max(limit.negate())
                            : value.doubleValue() < 0 ? limit.negate() : limit);
        } else if (step == Step.EXACTLY) {
            BigDecimal fitted =
                    value instanceof BigDecimal finite ? NumericMath.round(finite, number, RoundingMode.DOWN) : null;
            if (fitted == null
                    || fitted.precision() > SqlType.MAX_DIGITS
                    || fitted.compareTo((BigDecimal) value) != 0) {
                numbers.scales[row] = Numbers.NULL;
            } else {
                numbers.set(row, fitted);
            }
        } else if (value instanceof BigDecimal || step.rounding() == null) {
            numbers.set(row, exactly(step, number, numbers.finite(row)));
        }
    }

    private static boolean changeShort(Step step, int number, Numbers numbers, int row) {
        RoundingMode mode = step.rounding();
        if (mode != null) {
            return ShortArithmetic.round(numbers, row, number, mode);
        }
        int scale = numbers.scales[row];
        return switch (step) {
            case NEGATE -> ShortArithmetic.withSign(numbers, row, !numbers.isNegative(row));
            case ABS -> ShortArithmetic.withSign(numbers, row, false);
            case TRIM -> ShortArithmetic.trim(numbers, row);
            case SQRT, DEVIATION -> ShortFunctions.root(numbers, row, step == Step.DEVIATION);
            case EXP -> ShortFunctions.exp(numbers, row);
            case LN -> ShortFunctions.ln(numbers, row);
            case SIGN -> whole(numbers, row, numbers.isZero(row) ? 0 : numbers.isNegative(row) ? -1 : 1);
            case SCALE -> whole(numbers, row, scale);
            case EXACTLY ->
                scale <= number
                        && ShortArithmetic.round(numbers, row, number, RoundingMode.DOWN)
                        && numbers.magnitude(row).fits(SqlType.MAX_DIGITS);
            case CLAMP -> clamp(numbers, row, number);
            case SHIFT -> {
                boolean fits = number >= 0 && scale + number <= Numbers.MAX_SCALE;
                numbers.scales[row] += fits ? number : 0;
                yield fits;
            }
            default -> false;
        };
    }

    private static boolean clamp(Numbers numbers, int row, int whole) {
        int digits = whole + numbers.scales[row];
        if (whole < 0 || digits > SqlType.MAX_DIGITS) {
            return false;
        }
        Magnitude size = numbers.magnitude(row);
        if (!size.fits(digits) && size.of(1, 0).shiftLeft(digits)) {
            numbers.set(row, size, numbers.isNegative(row), numbers.scales[row]);
        }
        return true;
    }

    private static boolean whole(Numbers numbers, int row, int value) {
        numbers.set(row, value, 0);
        return true;
    }

    /** A step of one operand, for any value. */
    static BigDecimal exactly(Step step, int number, BigDecimal value) {
        return switch (step) {
            case ROUND, TRUNC, FLOOR, CEIL -> NumericMath.round(value, number, Objects.requireNonNull(step.rounding()));
            case NEGATE -> value.negate();
            case ABS -> value.abs();
            case TRIM -> value.stripTrailingZeros();
            case SQRT -> NumericMath.root(value);
            case DEVIATION -> NumericMath.root(value.abs(), value.scale());
            case EXP -> NumericMath.exp(value);
            case LN -> NumericMath.ln(value);
            case SIGN -> BigDecimal.valueOf(value.signum());
            case SCALE -> BigDecimal.valueOf(value.scale());
            case SHIFT -> value.scaleByPowerOfTen(-number);
            default -> throw new IllegalArgumentException(step + " does not take one operand");
        };
    }
}
