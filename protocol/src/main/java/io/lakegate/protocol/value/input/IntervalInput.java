package io.lakegate.protocol.value.input;

import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.ValueStyle.IntervalStyle;
import io.lakegate.protocol.value.input.DateTimeText.Shape;
import io.lakegate.protocol.value.input.DateTimeText.Token;
import io.lakegate.protocol.value.input.IntervalSum.Unit;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an interval in PostgreSQL's form (1 day 2 hours ago), SQL's (1-2 3 4:05:06) or ISO 8601's (P1DT2H). */
public final class IntervalInput {
    private static final String NUMBER = "(-?(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?)";
    private static final Pattern DESIGNATED = Pattern.compile(NUMBER + "([A-Z])");
    private static final Pattern ISO_DATE =
            Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)|N(?:-N(?:-N)?)?".replace("N", NUMBER));
    private static final Pattern ISO_TIME =
            Pattern.compile("(\\d\\d)(\\d\\d)(\\d\\d)|N(?::N(?::N)?)?".replace("N", NUMBER));
    private static final double MAX_ISO_NUMBER = 1e15;
    private static final int MINUTE_TO_SECOND = 1 << 11 | 1 << 12;

    private final DateTimeText source;
    private final IntervalSum sum = new IntervalSum();
    private final Set<Unit> seen = EnumSet.noneOf(Unit.class);

    /** The bits of the type's fields, such as DAY TO HOUR. */
    private final int fields;

    private IntervalInput(String text, int modifier) {
        fields = modifier >> 16;
        source = new DateTimeText(text, "interval");
    }

    /** The modifier tells what a bare number counts. The value is not cut down to its fields. */
    public static Datum.Interval parse(byte[] bytes, int from, int to, ValueStyle style, int modifier) {
        IntervalInput input = new IntervalInput(Utf8.string(bytes, from, to), modifier);
        try {
            if (to - from > 1 && bytes[from] == 'P') {
                input.addIso();
            } else {
                input.addTokens(style.intervalStyle());
            }
        } catch (ArithmeticException _) {
            throw input.source.fieldOverflow();
        }
        return input.sum.total();
    }

    private void addTokens(IntervalStyle style) {
        List<Token> tokens = source.tokens();
        // In SQL, a leading minus applies to every field, unless another has its own sign.
        boolean allNegative = style == IntervalStyle.SQL_STANDARD
                && !tokens.isEmpty()
                && tokens.getFirst().text().startsWith("-")
                && tokens.stream().skip(1).noneMatch(token -> token.shape() == Shape.SIGNED);
        boolean ago = false;
        // A number's unit comes after it, so the tokens are read backwards.
        Unit unit = lastField();
        for (Token token : tokens.reversed()) {
            String text = token.text();
            if (token.shape() != Shape.WORD) {
                boolean negative = allNegative || text.startsWith("-");
                unit = addQuantity(token.shape() == Shape.SIGNED ? text.substring(1) : text, negative ? -1 : 1, unit);
            } else if (text.equals("ago")) {
                ago = true;
                unit = null;
            } else {
                unit = Unit.spelled(text);
                require(unit != null);
            }
        }
        require(!seen.isEmpty());
        if (ago) {
            sum.negate();
        }
    }

    private Unit lastField() {
        return switch (Integer.highestOneBit(fields)) {
            case 1 << 1, 1 << 2 -> fields == 1 << 2 ? Unit.YEAR : Unit.MONTH;
            case 1 << 3 -> Unit.DAY;
            case 1 << 10 -> Unit.HOUR;
            case 1 << 11 -> Unit.MINUTE;
            default -> Unit.SECOND;
        };
    }

    /** Returns the unit of a bare number before this one. */
    private Unit addQuantity(String text, int sign, @Nullable Unit unit) {
        if (text.contains(":")) {
            boolean lacksHours = fields == MINUTE_TO_SECOND && text.indexOf(':') == text.lastIndexOf(':');
            sum.add(Unit.MICROSECOND, sign * source.clock(lacksHours ? "0:" + text : text), 0);
            EnumSet.range(Unit.MICROSECOND, Unit.HOUR).forEach(this::once);
            return Unit.DAY;
        }
        int hyphen = text.indexOf('-');
        if (hyphen >= 0) {
            long years = source.number(text.substring(0, hyphen), Integer.MAX_VALUE);
            sum.add(Unit.MONTH, sign * (years * 12 + source.number("0" + text.substring(hyphen + 1), 11)), 0);
            once(Unit.MONTH);
            return Unit.MONTH;
        }
        if (unit == null) {
            throw source.badFormat();
        }
        double fraction = source.fraction(text);
        sum.add(unit, sign * source.number("0" + DateTimeText.beforePoint(text), Long.MAX_VALUE), sign * fraction);
        once(unit);
        if (unit == Unit.SECOND && fraction != 0) {
            once(Unit.MILLISECOND);
            once(Unit.MICROSECOND);
        }
        return unit == Unit.HOUR ? Unit.DAY : unit;
    }

    private void addIso() {
        String[] halves = source.original().substring(1).split("T", 2);
        addIsoHalf(halves[0], ISO_DATE, "YMDW", List.of(Unit.YEAR, Unit.MONTH, Unit.DAY, Unit.WEEK));
        if (halves.length > 1) {
            addIsoHalf(halves[1], ISO_TIME, "HMS", List.of(Unit.HOUR, Unit.MINUTE, Unit.SECOND));
        }
    }

    private void addIsoHalf(String text, Pattern positionalForm, String designators, List<Unit> units) {
        Matcher positional = positionalForm.matcher(text);
        if (positional.matches()) {
            for (int group = 1; group <= positional.groupCount(); group++) {
                if (positional.group(group) != null) {
                    addIsoNumber(positional.group(group), units.get((group - 1) % 3));
                }
            }
            return;
        }
        Matcher quantity = DESIGNATED.matcher(text);
        for (int at = 0; at < text.length(); at = quantity.end()) {
            require(quantity.region(at, text.length()).lookingAt() && designators.contains(quantity.group(2)));
            addIsoNumber(quantity.group(1), units.get(designators.indexOf(quantity.group(2))));
        }
    }

    private void addIsoNumber(String number, Unit unit) {
        double value = Double.parseDouble(number);
        if (Math.abs(value) > MAX_ISO_NUMBER) {
            throw source.fieldOverflow();
        }
        sum.add(unit, (long) value, value % 1);
    }

    private void once(Unit unit) {
        require(seen.add(unit));
    }

    private void require(boolean sound) {
        if (!sound) {
            throw source.badFormat();
        }
    }
}
