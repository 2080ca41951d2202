package io.lakegate.worker.sql.rules;

import static io.lakegate.protocol.value.input.Calendar.EPOCH_DAYS_AFTER_1970;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.worker.sql.types.SqlType;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The literals of a statement to which other settings, or another day, would give another value. */
public final class LocalTimes {

    private static final Pattern ISO_DATE = Pattern.compile("\\d{4,}-.*|-?infinity");
    private static final Pattern WITH_OFFSET = Pattern.compile("\\d.*:[\\d.]+ ?(Z|UTC|[-+][\\d:]+)( BC)?|-?infinity");

    private static final long EPOCH_MICROS = EPOCH_DAYS_AFTER_1970 * 86_400_000_000L;

    /** By the very constant of the untyped literal. */
    private final IdentityHashMap<Datum, Set<String>> meanings = new IdentityHashMap<>(2);

    private int count;

    /** How many have been read. */
    public int count() {
        return count;
    }

    void note(Value literal, SqlType type, Datum meaning) {
        String text = literal.constantText().orElseThrow();
        boolean isAbsolute = switch (type.base()) {
            case DATE, TIMESTAMP -> ISO_DATE.matcher(text).matches();
            case TIMESTAMPTZ ->
                ISO_DATE.matcher(text).matches() && WITH_OFFSET.matcher(text).matches();
            case TIMETZ -> WITH_OFFSET.matcher(text).matches();
            default -> true;
        };
        if (!isAbsolute) {
            count++;
            meanings.computeIfAbsent(literal.constant(), _ -> new HashSet<>()).add(spelled(meaning, type));
        }
    }

    /** A text that always means what this literal has meant here. Empty if it needs none, or was read as two types. */
    public Optional<String> absolute(Value literal) {
        Set<String> texts = meanings.getOrDefault(literal.constant(), Set.of());
        return texts.stream()
                .filter(text -> texts.size() == 1 && !text.isEmpty())
                .findFirst();
    }

    /** A datum counts from the year 2000, and its writer from 1970. */
    private static String spelled(Datum value, SqlType type) {
        byte[] out = new byte[4 * DateTimeText.DATE_ROOM];
        int end = switch (value) {
            case Datum.Date(int days)
            when days > Integer.MIN_VALUE && days < Integer.MAX_VALUE ->
                DateTimeText.date(out, 0, days + EPOCH_DAYS_AFTER_1970);
            case Datum.TimeWithZone time -> DateTimeText.timetz(out, 0, time.micros(), time.offsetSeconds());
            case Datum.Timestamp(long micros)
            when micros > Long.MIN_VALUE && micros < Long.MAX_VALUE - EPOCH_MICROS ->
                type.is(BaseType.TIMESTAMPTZ)
                        ? DateTimeText.timestamptz(out, 0, micros + EPOCH_MICROS, ZoneOffset.UTC.getRules(), false)
                        : DateTimeText.timestamp(out, 0, micros + EPOCH_MICROS, false);
            default -> 0;
        };
        return new String(out, 0, end, StandardCharsets.US_ASCII);
    }
}
