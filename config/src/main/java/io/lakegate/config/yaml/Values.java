package io.lakegate.config.yaml;

import io.lakegate.config.ConfigException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the kinds of value that keys take. */
final class Values {
    private static final Pattern QUANTITY = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?([a-z]*)");
    private static final Map<String, Long> MILLISECONDS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
    private static final Map<String, Long> BYTES = Map.of(
            "", 1L, "b", 1L, "kb", 1L << 10, "kib", 1L << 10, "mb", 1L << 20, "mib", 1L << 20, "gb", 1L << 30, "gib",
            1L << 30, "tb", 1L << 40, "tib", 1L << 40);
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Values() {}

    static Function<String, Integer> integer(int least, int most) {
        return text -> {
            if (!text.matches("\\d{1,18}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
                throw wrong(
                        text,
                        most == Integer.MAX_VALUE
                                ? "a whole number of %d or more".formatted(least)
                                : "a whole number from %d to %d".formatted(least, most));
            }
            return Integer.parseInt(text);
        };
    }

    static Function<String, Integer> atLeast(int least) {
        return integer(least, Integer.MAX_VALUE);
    }

    static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw wrong(text, "true or false");
        };
    }

    static Duration duration(String text) {
        String expected = "a duration with a unit, such as 500ms, 30s, 10m, 24h or 7d";
        Duration duration = Duration.ofMillis(text.equals("0") ? 0 : quantity(text, MILLISECONDS, expected));
        if (duration.compareTo(LONGEST) > 0) {
            throw wrong(text, "a duration of at most %dd".formatted(LONGEST.toDays()));
        }
        return duration;
    }

    static Duration positiveDuration(String text) {
        Duration duration = duration(text);
        if (duration.isZero()) {
            throw wrong(text, "a duration above zero");
        }
        return duration;
    }

    /** Units count in steps of 1024, as in PostgreSQL. */
    static Function<String, Long> size(String least, String most) {
        String expected = "a size from %s to %s".formatted(least, most);
        return text -> {
            long bytes = quantity(text, BYTES, expected);
            if (bytes < quantity(least, BYTES, expected) || bytes > quantity(most, BYTES, expected)) {
                throw wrong(text, expected);
            }
            return bytes;
        };
    }

    static Function<String, String> matching(String pattern, String expected) {
        return text -> {
            if (!text.matches(pattern)) {
                throw wrong(text, expected);
            }
            return text;
        };
    }

    static Function<String, String> oneOf(String... choices) {
        return text -> {
            String choice = text.toLowerCase(Locale.ROOT);
            if (!List.of(choices).contains(choice)) {
                throw wrong(text, "one of: " + String.join(", ", choices));
            }
            return choice;
        };
    }

    static <E extends Enum<E>> Function<String, E> oneOf(Class<E> type) {
        String[] choices = Arrays.stream(type.getEnumConstants())
                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                .toArray(String[]::new);
        return oneOf(choices).andThen(choice -> Enum.valueOf(type, choice.toUpperCase(Locale.ROOT)));
    }

    private static long quantity(String text, Map<String, Long> units, String expected) {
        Matcher parts = QUANTITY.matcher(text.toLowerCase(Locale.ROOT));
        Long unit = parts.matches() ? units.get(parts.group(2)) : null;
        if (unit == null) {
            throw wrong(text, expected);
        }
        return new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(unit))
                .min(BigDecimal.valueOf(Long.MAX_VALUE))
                .longValue();
    }

    static ConfigException wrong(String text, String expected) {
        return new ConfigException("\"%s\" is not %s".formatted(text, expected));
    }
}
