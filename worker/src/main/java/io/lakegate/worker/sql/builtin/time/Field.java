package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Calendar;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What extract and date_trunc can be asked for. The units of time come first, from the smallest. */
enum Field {
    MICROSECOND("us usec usecs usecond useconds microsecon"),
    MILLISECOND("ms msec msecs msecond mseconds millisecon"),
    SECOND("s sec secs second seconds"),
    MINUTE("m min mins minute minutes"),
    HOUR("h hr hrs hour hours"),
    DAY("d day days"),
    WEEK("w week weeks"),
    MONTH("mon mons month months"),
    QUARTER("qtr quarter"),
    YEAR("y yr yrs year years"),
    DECADE("dec decs decade decades"),
    CENTURY("c cent century centuries"),
    MILLENNIUM("mil mils millennia millennium"),
    TIMEZONE("timezone"),
    TIMEZONE_HOUR("timezone_h"),
    TIMEZONE_MINUTE("timezone_m"),
    EPOCH("epoch"),
    JULIAN("j jd julian"),
    ISOYEAR("isoyear"),
    DOW("dow"),
    ISODOW("isodow"),
    DOY("doy");

    /** PostgreSQL reads no more of a word than this. */
    private static final int SIGNIFICANT_LETTERS = 10;

    private final String spellings;

    Field(String spellings) {
        this.spellings = " " + spellings + " ";
    }

    static Optional<Field> find(String word) {
        String start = word.substring(0, Math.min(word.length(), SIGNIFICANT_LETTERS));
        String sought = " " + start.toLowerCase(Locale.ROOT).replace(' ', '?') + " ";
        return Arrays.stream(values())
                .filter(field -> field.spellings.contains(sought))
                .findFirst();
    }

    static Field named(String word, BaseType type) {
        return find(word).orElseThrow(() -> unrecognized(word, type));
    }

    static SqlException unrecognized(String word, BaseType type) {
        return SqlState.INVALID_PARAMETER_VALUE.error(
                "unit \"%s\" not recognized for type %s", word.toLowerCase(Locale.ROOT), type.sqlName());
    }

    static SqlException unsupported(String word, BaseType type) {
        return SqlState.FEATURE_NOT_SUPPORTED.error(
                "unit \"%s\" not supported for type %s", word.toLowerCase(Locale.ROOT), type.sqlName());
    }

    boolean isWithin(Field first, Field last) {
        return compareTo(first) >= 0 && compareTo(last) <= 0;
    }

    boolean isOfClock() {
        return isWithin(MICROSECOND, HOUR);
    }

    boolean isOfZone() {
        return isWithin(TIMEZONE, TIMEZONE_MINUTE);
    }

    /** Whether it grows without end, and so is infinite, and not NULL, for an infinite moment. */
    boolean grows() {
        return isWithin(YEAR, MILLENNIUM) || isWithin(EPOCH, ISOYEAR);
    }

    /** The microseconds in a unit of the clock. */
    long micros() {
        return switch (this) {
            case MICROSECOND -> 1;
            case MILLISECOND -> 1000;
            case SECOND -> Calendar.SECOND;
            case MINUTE -> Calendar.MINUTE;
            case HOUR -> Calendar.HOUR;
            default -> throw new IllegalStateException(this + " has no fixed length");
        };
    }
}
