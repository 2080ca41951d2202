package io.lakegate.protocol.value.input;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The time zones that a date or time may name. Names are looked up in lower case. */
public final class Zones {
    /** An offset is less than sixteen hours. */
    static final int OFFSET_LIMIT = 16 * 3600;

    private static final Pattern POSIX = Pattern.compile("[a-z]{3,}([+-]?)(\\d{1,2})(?::([0-5]\\d))?");
    private static final Map<String, ZoneId> ABBREVIATIONS = abbreviations("""
            +00:00 z zulu ut utc uct gmt wet
            +01:00 bst cet met mez wat wetdst
            +02:00 cest cetdst eet mest mesz metdst sast ist
            +03:00 eat eest eetdst idt msk
            +03:30 irt
            +04:00 msd mut
            +04:30 aft
            +05:00 pkt uzt
            +05:45 npt
            +06:00 bdt
            +06:30 mmt
            +07:00 ict
            +08:00 awst cct hkt myt pht sgt
            +09:00 jst kst
            +09:30 acst
            +10:00 aest
            +10:30 acdt
            +11:00 aedt
            +12:00 nzst nzt
            +13:00 nzdt
            -02:00 brst
            -02:30 ndt
            -03:00 adt art brt uyt
            -03:30 nst
            -04:00 ast bot edt
            -05:00 cdt cot est pet
            -06:00 cst mdt
            -07:00 mst pdt
            -08:00 akdt pst
            -09:00 akst
            -10:00 hst
            """);

    /** Built on first use, because reading the zone database takes a while. */
    private static final class Regions {
        static final Map<String, String> IDS = ZoneId.getAvailableZoneIds().stream()
                .collect(Collectors.toMap(id -> id.toLowerCase(Locale.ROOT), id -> id));
    }

    private Zones() {}

    private static Map<String, ZoneId> abbreviations(String table) {
        Map<String, ZoneId> zones = new HashMap<>();
        table.lines().forEach(line -> {
            for (String name : line.substring(7).split(" ", -1)) {
                zones.put(name, ZoneOffset.of(line.substring(0, 6)));
            }
        });
        return zones;
    }

    public static @Nullable ZoneId named(String name) {
        ZoneId abbreviated = ABBREVIATIONS.get(name);
        if (abbreviated != null) {
            return abbreviated;
        }
        String id = Regions.IDS.get(name);
        if (id != null) {
            return ZoneId.of(id);
        }
        Matcher posix = POSIX.matcher(name);
        if (!posix.matches()) {
            return null;
        }
        int minutes = posix.group(3) == null ? 0 : Integer.parseInt(posix.group(3));
        int seconds = Integer.parseInt(posix.group(2)) * 3600 + minutes * 60;
        // In a POSIX zone such as UTC+3, plus is west of Greenwich.
        return seconds < OFFSET_LIMIT
                ? ZoneOffset.ofTotalSeconds(posix.group(1).equals("-") ? seconds : -seconds)
                : null;
    }

    /** The offset in seconds at a local time. */
    public static int offsetAt(ZoneId zone, long localMicros) {
        if (zone instanceof ZoneOffset fixed) {
            return fixed.getTotalSeconds();
        }
        ZoneRules rules = zone.getRules();
        if (rules.isFixedOffset()) {
            return rules.getOffset(Instant.EPOCH).getTotalSeconds();
        }
        long seconds = Math.floorDiv(localMicros, Calendar.SECOND) + Calendar.EPOCH_DAYS_AFTER_1970 * 86_400L;
        LocalDateTime local = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = rules.getTransition(local);
        // Of a time that occurs twice, PostgreSQL takes the later. Java would take the earlier.
        return (change != null && change.isOverlap() ? change.getOffsetAfter() : rules.getOffset(local))
                .getTotalSeconds();
    }
}
