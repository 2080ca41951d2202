package io.lakegate.protocol.value.input;

import java.time.DayOfWeek;
import java.time.Month;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The English words in dates and times, in lower case. */
final class DateWords {
    private static final Map<String, Integer> MONTHS = new HashMap<>(Map.of("sept", 9));
    private static final Set<String> WEEKDAYS = new HashSet<>(Set.of("tues", "weds", "thur", "thurs"));
    private static final Set<String> OTHERS = Set.of(
            "t",
            "j",
            "jd",
            "julian",
            "y",
            "m",
            "d",
            "h",
            "mm",
            "s",
            "am",
            "pm",
            "ad",
            "bc",
            "at",
            "on",
            "now",
            "today",
            "tomorrow",
            "yesterday",
            "allballs",
            "epoch",
            "infinity");

    static {
        for (Month month : Month.values()) {
            String name = month.name().toLowerCase(Locale.ROOT);
            MONTHS.put(name, month.getValue());
            MONTHS.put(name.substring(0, 3), month.getValue());
        }
        for (DayOfWeek day : DayOfWeek.values()) {
            String name = day.name().toLowerCase(Locale.ROOT);
            WEEKDAYS.add(name);
            WEEKDAYS.add(name.substring(0, 3));
        }
    }

    private DateWords() {}

    /** Zero for a word that is no month. */
    static int month(String word) {
        return MONTHS.getOrDefault(word, 0);
    }

    static boolean isWeekday(String word) {
        return WEEKDAYS.contains(word);
    }

    /** A keyword ends where digits follow it, as in T10:00. Any other word runs on, as in EST5EDT. */
    static boolean isKeyword(String word) {
        return month(word) > 0 || isWeekday(word) || OTHERS.contains(word);
    }
}
