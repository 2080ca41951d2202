package io.lakegate.worker.settings;

import io.lakegate.protocol.SqlException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A value of TimeZone.
 *
 * @param name as SHOW gives it
 */
public record SessionZone(String name, ZoneId zone) {
    private static final Pattern HOURS = Pattern.compile("[-+]?\\d{1,2}(\\.\\d*)?");
    private static final Pattern INTERVAL =
            Pattern.compile("(?i)INTERVAL '([-+]?)(\\d{1,2})(?::(\\d\\d)(?::00)?| hours?)?'");
    private static final Pattern POSIX = Pattern.compile("(?:[A-Za-z]{3,}|<[^>]+>)?([-+]?)(\\d{1,2})(?::(\\d\\d))?");
    private static final Map<String, String> REGIONS = regions();

    /** The time zone database has these, and the JDK leaves them out. */
    private static final Map<String, Integer> OLD_NAMES = Map.of("EST", -5, "MST", -7, "HST", -10);

    static Optional<SessionZone> parse(String text) {
        String region = REGIONS.get(text);
        if (region != null) {
            return Optional.of(new SessionZone(region, ZoneId.of(region).normalized()));
        }
        String upperCase = text.toUpperCase(Locale.ROOT);
        if (OLD_NAMES.containsKey(upperCase)) {
            return fixed(upperCase, OLD_NAMES.get(upperCase) * 60);
        }
        if (HOURS.matcher(text).matches()) {
            return east((int) Math.round(Double.parseDouble(text) * 60));
        }
        Matcher interval = INTERVAL.matcher(text);
        if (interval.matches()) {
            return east(minutes(interval));
        }
        // A POSIX zone counts its offset westwards. pgjdbc sends the JVM's GMT+05:30 as GMT-05:30 for that reason.
        Matcher posix = POSIX.matcher(text);
        return posix.matches() ? fixed(upperCase, -minutes(posix)) : Optional.empty();
    }

    /** The name that DuckDB knows. It has whole-hour offsets only, so another takes a region that keeps that offset. */
    public String engineName() {
        if (!(zone instanceof ZoneOffset offset)) {
            return zone.getId();
        }
        int hours = offset.getTotalSeconds() / 3600;
        if (offset.getTotalSeconds() % 3600 == 0 && hours >= -12 && hours <= 14) {
            return hours == 0 ? "UTC" : String.format(Locale.ROOT, "Etc/GMT%+d", -hours);
        }
        return ZoneId.getAvailableZoneIds().stream()
                .sorted()
                .map(ZoneId::of)
                .filter(region -> settledAt(region.getRules(), offset))
                .min(Comparator.comparing(
                        region -> region.getRules().getTransitions().getLast()))
                .orElseThrow(() -> SqlException.unsupported("time zone offset " + offset)
                        .withHint("Name a region instead, such as Asia/Kolkata."))
                .getId();
    }

    private static boolean settledAt(ZoneRules rules, ZoneOffset offset) {
        return rules.getTransitionRules().isEmpty()
                && !rules.getTransitions().isEmpty()
                && rules.getOffset(Instant.MAX).equals(offset);
    }

    private static int minutes(Matcher parts) {
        int minutes = Integer.parseInt(parts.group(2)) * 60
                + Integer.parseInt(Objects.requireNonNullElse(parts.group(3), "0"));
        return parts.group(1).equals("-") ? -minutes : minutes;
    }

    private static Optional<SessionZone> east(int minutes) {
        int size = Math.abs(minutes);
        String digits = String.format(Locale.ROOT, "%02d", size / 60)
                + (size % 60 == 0 ? "" : String.format(Locale.ROOT, ":%02d", size % 60));
        return fixed(minutes < 0 ? "<-" + digits + ">+" + digits : "<+" + digits + ">-" + digits, minutes);
    }

    private static Optional<SessionZone> fixed(String name, int minutesEast) {
        return Math.abs(minutesEast) > 18 * 60
                ? Optional.empty()
                : Optional.of(new SessionZone(name, ZoneOffset.ofTotalSeconds(minutesEast * 60)));
    }

    private static Map<String, String> regions() {
        Map<String, String> regions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        ZoneId.getAvailableZoneIds().forEach(id -> regions.put(id, id));
        return regions;
    }
}
