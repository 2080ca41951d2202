package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.DateTimeText.Shape;
import io.lakegate.protocol.value.input.DateTimeText.Token;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.JulianFields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives each token of a date or time its meaning, by the rules of appendix B.1 of PostgreSQL's manual. */
final class DateTimeFields {
    private static final long UNSET = -1;

    private final DateTimeText source;
    private final ValueStyle style;
    private final boolean timeOnly;
    private final DateParts date;
    private long time = UNSET;
    private @Nullable ZoneId zone;
    private String era = "";
    private String halfOfDay = "";
    private String special = "";
    /** A word that says what the next token is: "t" before a time, "j" before a Julian day. */
    private String label = "";

    DateTimeFields(DateTimeText source, ValueStyle style, boolean timeOnly) {
        this.source = source;
        this.style = style;
        this.timeOnly = timeOnly;
        date = new DateParts(source, style.dateOrder());
        List<Token> tokens = source.tokens();
        boolean dateFirst = tokens.size() > 1
                && (tokens.get(1).shape() == Shape.CLOCK || tokens.getLast().shape() == Shape.JOINED);
        for (int i = 0; i < tokens.size(); i++) {
            add(tokens.get(i), timeOnly ? i == 0 && dateFirst : !date.hasMonthAndDay());
        }
        require(label.isEmpty());
    }

    /** One of epoch, infinity and -infinity, or else empty. */
    String special() {
        return special;
    }

    boolean hasDate() {
        return !date.isEmpty();
    }

    boolean hasTime() {
        return time != UNSET;
    }

    long days() {
        return date.days(era.equals("bc"));
    }

    /** Microseconds since midnight, up to a whole day. */
    long time() {
        long micros = Math.max(time, 0);
        if (halfOfDay.isEmpty()) {
            return micros;
        }
        if (micros >= 13 * Calendar.HOUR) {
            throw source.fieldOverflow();
        }
        return micros % (12 * Calendar.HOUR) + (halfOfDay.equals("pm") ? 12 * Calendar.HOUR : 0);
    }

    /** The zone that the text names, if any. */
    @Nullable
    ZoneId zone() {
        return zone;
    }

    private void add(Token token, boolean dateExpected) {
        String text = token.text();
        String before = label;
        label = "";
        if (before.equals("j")) {
            require(token.shape() == Shape.NUMBER);
            long day = source.number(DateTimeText.beforePoint(text), Integer.MAX_VALUE);
            date.set(LocalDate.EPOCH.with(JulianFields.JULIAN_DAY, day));
            if (text.contains(".")) {
                setTime((long) (source.fraction(text) * Calendar.DAY));
            }
            return;
        }
        boolean timeExpected = before.equals("t");
        require(!timeExpected || Ascii.isDigit(text.charAt(0)));
        switch (token.shape()) {
            case CLOCK -> setTime(source.clock(text));
            case SIGNED -> setZone(offset(text));
            case WORD -> addWord(text);
            case NUMBER -> addNumber(text, timeExpected || timeOnly || date.isComplete());
            case JOINED -> {
                if (dateExpected && !timeExpected) {
                    date.addJoined(text);
                } else {
                    addZoned(text);
                }
            }
        }
    }

    private void addNumber(String text, boolean timeExpected) {
        String digits = DateTimeText.beforePoint(text);
        if (timeExpected) {
            setRunTogetherTime(text);
        } else if (text.contains(".")) {
            require(date.isEmpty());
            date.addJoined(text);
        } else if (digits.length() >= 6 && (date.isEmpty() || !hasTime())) {
            date.setRunTogether(digits);
        } else {
            date.addNumber(digits);
        }
    }

    /** A zone's name, or a time with an offset and no colon, such as 040506-08. */
    private void addZoned(String text) {
        if (Ascii.isDigit(text.charAt(0))) {
            int sign = text.indexOf('-');
            require(sign > 0 && !hasTime());
            setZone(offset(text.substring(sign)));
            setRunTogetherTime(text.substring(0, sign));
            return;
        }
        ZoneId named = Zones.named(text);
        if (named == null) {
            throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "time zone \"%s\" not recognized".formatted(text));
        }
        setZone(named);
    }

    private void addWord(String word) {
        switch (word) {
            case "at", "on" -> {}
            case "t" -> {
                require(timeOnly || date.isComplete());
                label = word;
            }
            case "j", "jd", "julian" -> label = "j";
            case "ad", "bc" -> era = once(era, word);
            case "am", "pm" -> halfOfDay = once(halfOfDay, word);
            case "epoch", "infinity", "-infinity" -> special = once(special, word);
            case "today" -> date.set(Present.today(style.zone()));
            case "tomorrow" -> date.set(Present.today(style.zone()).plusDays(1));
            case "yesterday" -> date.set(Present.today(style.zone()).minusDays(1));
            case "now" -> {
                LocalDateTime now = LocalDateTime.ofInstant(Present.now(), style.zone());
                date.set(now.toLocalDate());
                setTime(now.toLocalTime().toNanoOfDay() / 1000);
            }
            case "allballs" -> {
                setTime(0);
                setZone(ZoneOffset.UTC);
            }
            default -> addName(word);
        }
    }

    private void addName(String word) {
        if (!timeOnly && DateWords.month(word) > 0) {
            date.addMonthWord(DateWords.month(word));
        } else if (timeOnly || !DateWords.isWeekday(word)) {
            ZoneId named = Zones.named(word);
            if (named == null) {
                throw source.badFormat();
            }
            setZone(named);
        }
    }

    /** HHMMSS or HHMM. */
    private void setRunTogetherTime(String text) {
        String digits = DateTimeText.beforePoint(text);
        require(digits.length() == 4 || digits.length() == 6);
        String seconds = digits.length() == 4 ? "0" + text.substring(4) : text.substring(4);
        setTime(source.clock(text.substring(0, 2) + ":" + text.substring(2, 4) + ":" + seconds));
    }

    /** A sign, then H, HH, HHMM, HH:MM or HH:MM:SS. */
    private ZoneOffset offset(String text) {
        String[] parts = text.substring(1).split(":", -1);
        require(parts.length <= 3);
        long hours = source.number(parts[0], Long.MAX_VALUE);
        long minutes = parts.length > 1 ? source.number("0" + parts[1], Long.MAX_VALUE) : 0;
        long seconds = parts.length > 2 ? source.number("0" + parts[2], Long.MAX_VALUE) : 0;
        if (parts.length == 1 && parts[0].length() > 2) {
            minutes = hours % 100;
            hours /= 100;
        }
        if (hours >= Zones.OFFSET_LIMIT / 3600 || minutes > 59 || seconds > 59) {
            throw source.error(SqlState.INVALID_TIME_ZONE_DISPLACEMENT_VALUE, "time zone displacement out of range");
        }
        int total = (int) (hours * 3600 + minutes * 60 + seconds);
        return ZoneOffset.ofTotalSeconds(text.charAt(0) == '-' ? -total : total);
    }

    private void setTime(long micros) {
        if (micros > Calendar.DAY) {
            throw source.fieldOverflow();
        }
        require(!hasTime());
        time = micros;
    }

    private void setZone(ZoneId named) {
        require(zone == null);
        zone = named;
    }

    private String once(String earlier, String word) {
        require(earlier.isEmpty());
        return word;
    }

    private void require(boolean sound) {
        if (!sound) {
            throw source.badFormat();
        }
    }
}
