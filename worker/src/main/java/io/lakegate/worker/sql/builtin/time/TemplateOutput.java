package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.HOUR;
import static io.lakegate.protocol.value.input.Calendar.MINUTE;
import static io.lakegate.protocol.value.input.Calendar.SECOND;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.worker.sql.builtin.text.NumberFormats;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.JulianFields;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * to_char of a timestamp or an interval. An interval's fields may be negative, and its hours have no limit.
 *
 * @param date null for an interval
 * @param zoned null unless it is a timestamptz
 */
record TemplateOutput(
        int year,
        int month,
        int day,
        long time,
        @Nullable LocalDate date,
        @Nullable ZonedDateTime zoned) {
    private static final int LONGEST_WORD = 9;

    static void addTo(RuleBook rules) {
        rules.java("to_char(interval,text)", a -> {
            Datum.Interval span = a.interval(0);
            return new TemplateOutput(span.months() / 12, span.months() % 12, span.days(), span.micros(), null, null)
                    .print(a);
        });
        rules.define(DayTexts.FUNCTION);
        rules.java("to_char(timestamp,text)", a -> ofMoment(a, false), TemplateOutput::inEngine);
        rules.java("to_char(timestamptz,text)", a -> ofMoment(a, true), TemplateOutput::inEngine);
    }

    private static Value inEngine(Invocation call, JavaCall general) {
        // The years 1002 to 9997.
        final String everyday =
                "CASE WHEN epoch_us($1) BETWEEN -30547000000000000 AND 253300000000000000 THEN strftime($3, $4) ELSE $5 END";
        if (!call.typing().mayBeStored()
                && call.constantText(1).filter(DayTexts::takes).isPresent()) {
            return DayTexts.FUNCTION.of(call.result(), ZoneShifts.local(call, call.argument(0)), call.argument(1));
        }
        return call.constantText(1)
                .flatMap(template -> Template.parse(template).forStrftime())
                .map(format -> call.sql(
                        everyday, ZoneShifts.local(call, call.argument(0)), Sql.literal(format), general.apply(call)))
                .orElseGet(() -> general.apply(call));
    }

    static @Nullable String ofMoment(Arguments a, boolean withZone) {
        long micros = Moments.micros(a.get(0));
        if (DateTimeText.isInfinite(micros)) {
            return null;
        }
        ZonedDateTime zoned = withZone ? Moments.instant(micros).atZone(a.zone()) : null;
        LocalDateTime local = zoned == null ? Moments.local(micros) : zoned.toLocalDateTime();
        LocalDate date = local.toLocalDate();
        long time = local.toLocalTime().toNanoOfDay() / 1000;
        return new TemplateOutput(date.getYear(), date.getMonthValue(), date.getDayOfMonth(), time, date, zoned)
                .print(a);
    }

    private @Nullable String print(Arguments a) {
        StringBuilder out = new StringBuilder();
        for (Template.Part part : a.parsed(1, Template::parse).parts()) {
            switch (part) {
                case Template.Literal literal -> out.appendCodePoint(literal.character());
                case Template.Keyword keyword -> out.append(print(keyword));
            }
        }
        return a.text(1).isEmpty() ? null : out.toString();
    }

    private String print(Template.Keyword key) {
        boolean afternoon = time / HOUR % 24 >= 12;
        return switch (key.name()) {
            case "FX" -> "";
            case "AM", "PM" -> word(key, afternoon ? "PM" : "AM", 0);
            case "A.M.", "P.M." -> word(key, afternoon ? "P.M." : "A.M.", 0);
            case "AD", "BC" -> word(key, calendar().getYear() > 0 ? "AD" : "BC", 0);
            case "A.D.", "B.C." -> word(key, calendar().getYear() > 0 ? "A.D." : "B.C.", 0);
            case "MONTH" -> word(key, monthName(), LONGEST_WORD);
            case "MON" -> word(key, monthName().substring(0, 3), 0);
            case "DAY" -> word(key, Template.DAYS.get(field(Field.DOW)), LONGEST_WORD);
            case "DY" -> word(key, Template.DAYS.get(field(Field.DOW)).substring(0, 3), 0);
            case "RM" -> month == 0 && year == 0 ? "" : word(key, Template.ROMAN_MONTHS.get(romanMonth()), 4);
            case "TZ", "TZH", "TZM", "OF" -> zone(key);
            case "Q" -> month == 0 ? "" : ordinal(key, Integer.toString((month - 1) / 3 + 1));
            default -> ordinal(key, number(key));
        };
    }

    private String number(Template.Keyword key) {
        String name = key.name();
        int two = key.unpadded() ? 0 : 2;
        return switch (name) {
            case "HH", "HH12" ->
                time / HOUR % 12 == 0 ? padded(12, time <= -HOUR && two > 0 ? 3 : two) : padded(time / HOUR % 12, two);
            case "HH24" -> padded(time / HOUR, two);
            case "MI" -> padded(time / MINUTE % 60, two);
            case "SS" -> padded(time / SECOND % 60, two);
            case "SSSS", "SSSSS" -> padded(time / SECOND, 0);
            case "MS" -> fraction(3);
            case "US" -> fraction(6);
            case "FF1", "FF2", "FF3", "FF4", "FF5", "FF6" -> fraction(name.charAt(2) - '0');
            case "MM" -> padded(month, two);
            case "DD" -> padded(day, day < 0 ? 0 : two);
            case "DDD" -> padded(dayOfYear(), key.unpadded() ? 0 : dayOfYear() < 0 ? 2 : 3);
            case "IDDD" -> padded((field(Field.WEEK) - 1) * 7L + field(Field.ISODOW), key.unpadded() ? 0 : 3);
            case "D" -> padded(field(Field.DOW) + 1L, 0);
            case "ID" -> padded(field(Field.ISODOW), 0);
            case "W" -> padded((day - 1) / 7 + 1, 0);
            case "WW" -> padded((dayOfYear() - 1) / 7 + 1, dayOfYear() < -12 ? 0 : two);
            case "IW" -> padded(field(Field.WEEK), two);
            case "J" -> padded(calendar().getLong(JulianFields.JULIAN_DAY), 0);
            case "CC" -> padded(date == null ? year / 100 : field(Field.CENTURY), two);
            case "Y,YYY" -> shownYear() / 1000 + "," + padded(shownYear() % 1000, 3);
            default -> {
                long whole = name.startsWith("I") ? Math.abs(field(Field.ISOYEAR)) : shownYear();
                long digits = name.length() == 4 ? whole : whole % Math.powExact(10, name.length());
                yield padded(digits, key.unpadded() ? 0 : name.length());
            }
        };
    }

    private String zone(Template.Keyword key) {
        LocalDate _ = calendar();
        int offset = zoned == null ? 0 : zoned.getOffset().getTotalSeconds();
        String sign = offset < 0 ? "-" : "+";
        int hours = Math.abs(offset) / 3600;
        int minutes = Math.abs(offset) / 60 % 60;
        return switch (key.name()) {
            case "TZH" -> sign + padded(hours, 2);
            case "TZM" -> padded(minutes, 2);
            case "OF" -> sign + padded(hours, key.unpadded() ? 0 : 2) + (minutes == 0 ? "" : ":" + padded(minutes, 2));
            default -> {
                String digits = sign + padded(hours, 2) + (minutes == 0 ? "" : padded(minutes, 2));
                String name = zoned == null ? "" : TimeZones.abbreviation(zoned).orElse(digits);
                yield word(key, name, 0);
            }
        };
    }

    private LocalDate calendar() {
        if (date == null) {
            throw SqlState.INVALID_DATETIME_FORMAT
                    .error("invalid format specification for an interval value")
                    .withHint("Intervals are not tied to specific calendar dates.");
        }
        return date;
    }

    private int field(Field field) {
        return FieldValues.ofDay(field, calendar());
    }

    private String monthName() {
        return Template.MONTHS.get(field(Field.MONTH) - 1);
    }

    /** Negative months count back from December. */
    private int romanMonth() {
        return month > 0 ? month - 1 : month < 0 ? 12 + month : year > 0 ? 11 : 0;
    }

    private long dayOfYear() {
        return date == null ? (year * 12L + month) * 30 + day : date.getDayOfYear();
    }

    private int shownYear() {
        return date == null ? year : Math.abs(field(Field.YEAR));
    }

    /** Unlike in other fields, a minus takes the place of a digit. */
    private String fraction(int digits) {
        long value = time % SECOND / Math.powExact(10, 6 - digits);
        return padded(value, value < 0 ? digits - 1 : digits);
    }

    private static String padded(long value, int width) {
        String digits = Long.toString(Math.abs(value));
        return (value < 0 ? "-" : "") + "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    private static String word(Template.Keyword key, String word, int width) {
        String cased = key.written().equals(key.name())
                ? word.toUpperCase(Locale.ROOT)
                : Character.isLowerCase(key.written().charAt(0)) ? word.toLowerCase(Locale.ROOT) : word;
        return key.unpadded() || key.translated() ? cased : cased + " ".repeat(Math.max(0, width - word.length()));
    }

    private static String ordinal(Template.Keyword key, String number) {
        String suffix = key.ordinal().isEmpty() ? "" : NumberFormats.ordinalSuffix(number);
        return number + (key.ordinal().equals("TH") ? suffix : suffix.toLowerCase(Locale.ROOT));
    }
}
