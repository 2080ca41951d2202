package io.lakegate.worker.sql.builtin.time;

import static io.lakegate.protocol.value.input.Calendar.DAY;
import static io.lakegate.protocol.value.input.Calendar.SECOND;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.Present;
import io.lakegate.protocol.value.input.Zones;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** AT TIME ZONE, and the names of zones. */
final class TimeZones {
    private static final Pattern POSIX =
            Pattern.compile("(?:[a-z]*|<[^>]*>)([+-]?)(\\d{1,2})(?::([0-5]?\\d)(?::([0-5]?\\d))?)?");

    /** The time zone database has letters for these, and digits for the other zones that Java has letters for. */
    private static final Pattern LETTERED = Pattern.compile(
            "UTC|GMT|[WCE]ES?T|MSK|(?:[ECMPHANI]|AK|NZ|A[ECW])[SD]T|[JKS]ST|HKT|PKT|WIB|WITA?|SAST|[CEW]AT");

    private TimeZones() {}

    static void addTo(RuleBook rules) {
        JavaCall toLocal = rules.define(
                "timestamptz_at_zone",
                a -> Moments.timestamp(Moments.toLocal(Moments.micros(a.get(1)), zone(a.get(0)))));
        JavaCall toUtc = rules.define(
                "timestamp_at_zone", a -> Moments.timestamp(Moments.toUtc(Moments.micros(a.get(1)), zone(a.get(0)))));
        Rule local = call -> convert(call, toLocal, "timezone('UTC', $1) + to_seconds($2)");
        rules.add("timezone(text,timestamptz) timezone(interval,timestamptz)", local);
        Rule utc = call -> convert(call, toUtc, "timezone('UTC', $1 - to_seconds($2))");
        rules.add("timezone(text,timestamp) timezone(interval,timestamp)", utc);
        rules.java("timezone(text,timetz) timezone(interval,timetz)", a -> {
            Datum.TimeWithZone time = (Datum.TimeWithZone) a.get(1);
            long now = Moments.of(LocalDateTime.ofInstant(Present.now(), ZoneOffset.UTC));
            int offset = Moments.offset(now, zone(a.get(0)));
            return new Datum.TimeWithZone(
                    Math.floorMod(time.micros() + (offset - time.offsetSeconds()) * SECOND, DAY), offset);
        });
    }

    /** DuckDB is given only regions: it reads abbreviations and offsets in its own way. */
    private static Value convert(Invocation call, JavaCall general, @CompileTimeConstant String byOffset) {
        Datum constant = call.argument(0).constant();
        if (constant == null || call.argument(0).isNull()) {
            return general.apply(call);
        }
        ZoneId zone = zone(constant);
        if (!call.typing().mayBeStored()) {
            return ZoneShifts.at(call.argument(1), zone);
        }
        return zone.normalized() instanceof ZoneOffset offset
                ? call.returning(byOffset, call.argument(1), Sql.number(offset.getTotalSeconds()))
                : call.returning("timezone($1, $2)", Sql.literal(zone.getId()), call.argument(1));
    }

    private static ZoneId zone(Datum given) {
        if (!(given instanceof Datum.Interval span)) {
            return named(((Datum.Text) given).value());
        }
        if (span.months() != 0 || span.days() != 0) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("interval time zone must not include months or days");
        }
        return fixed(span.micros() / SECOND);
    }

    /** An abbreviation, a region, or a POSIX offset, in which plus is west of Greenwich. */
    static ZoneId named(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        ZoneId known = Zones.named(lower);
        if (known != null) {
            return known;
        }
        Matcher posix = POSIX.matcher(lower);
        if (!posix.matches()) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("time zone \"%s\" not recognized", name);
        }
        long seconds = 0;
        for (int group = 2; group <= 4; group++) {
            seconds = seconds * 60 + Integer.parseInt(Objects.requireNonNullElse(posix.group(group), "0"));
        }
        return fixed(posix.group(1).equals("-") ? seconds : -seconds);
    }

    static Optional<String> abbreviation(ZonedDateTime moment) {
        ZoneId zone = moment.getZone();
        boolean summer = zone.getRules().isDaylightSavings(moment.toInstant());
        String name = TimeZone.getTimeZone(zone).getDisplayName(summer, TimeZone.SHORT, Locale.US);
        int offset = moment.getOffset().getTotalSeconds();
        // Java also gives these to Bangladesh and Arabia.
        boolean lettered = switch (name) {
            case "BST" -> offset == 3600;
            case "AST" -> offset < 0;
            default -> LETTERED.matcher(name).matches();
        };
        return lettered ? Optional.of(name) : Optional.empty();
    }

    private static ZoneOffset fixed(long seconds) {
        if (Math.abs(seconds) > ZoneOffset.MAX.getTotalSeconds()) {
            throw SqlException.unsupported("a time zone more than 18 hours from UTC");
        }
        return ZoneOffset.ofTotalSeconds((int) seconds);
    }
}
