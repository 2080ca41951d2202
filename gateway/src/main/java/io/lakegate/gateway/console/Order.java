package io.lakegate.gateway.console;

import io.lakegate.gateway.operate.Caller;
import io.lakegate.gateway.operate.Listing;
import io.lakegate.gateway.operate.Operations;
import io.lakegate.gateway.operate.Subject;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One statement of the console: a verb, and for some one word more. */
record Order(String verb, String argument) {
    private static final Pattern WORD = Pattern.compile("--[^\\n]*+|\"([^\"]*+)\"|'([^']*+)'|;|[^\\s;]++");
    private static final Set<String> WITH_ARGUMENT = Set.of("SHOW", "PAUSE", "RESUME", "CHECKPOINT", "CANCEL", "KILL");

    /** Drivers send these as they connect. Neither changes what the console prints. */
    private static final Pattern HARMLESS_SETTING = Pattern.compile("(?i)(application_name|extra_float_digits)(=.*)?");

    static List<Order> allIn(String text) {
        List<Order> orders = new ArrayList<>();
        List<String> words = new ArrayList<>();
        for (Matcher word = WORD.matcher(text + "\n;"); word.find(); ) {
            if (word.group().equals(";")) {
                if (!words.isEmpty()) {
                    orders.add(of(words));
                }
                words.clear();
            } else if (!word.group().startsWith("--")) {
                words.add(Objects.requireNonNullElse(
                        word.group(1), Objects.requireNonNullElse(word.group(2), word.group())));
            }
        }
        return orders;
    }

    private static Order of(List<String> words) {
        String verb = words.getFirst().toUpperCase(Locale.ROOT);
        if (WITH_ARGUMENT.contains(verb) && words.size() == 2) {
            return new Order(verb, words.getLast());
        }
        if (verb.equals("RELOAD")
                ? words.size() == 1
                : verb.equals("SET")
                        && words.size() > 1
                        && HARMLESS_SETTING.matcher(words.get(1)).matches()) {
            return new Order(verb, "");
        }
        throw unknown();
    }

    private static SqlException unknown() {
        return new SqlException(SqlState.SYNTAX_ERROR, "this is not a command of the admin console")
                .withHint(
                        "Its commands are SHOW TENANTS, WORKERS, SESSIONS, QUERIES, STATS or CONFIG; RELOAD;"
                                + " PAUSE, RESUME or CHECKPOINT tenant; CANCEL or KILL pid. It has no transactions: use autocommit.");
    }

    /** What SHOW gives. It changes nothing, so Describe may ask too. */
    Optional<Listing<?>> listing(Operations operations, Caller caller) {
        if (!verb.equals("SHOW")) {
            return Optional.empty();
        }
        return Optional.of(operations.show(
                caller,
                Stream.of(Subject.values())
                        .filter(subject -> subject.name().equalsIgnoreCase(argument))
                        .findFirst()
                        .orElseThrow(Order::unknown)));
    }

    void carryOut(Operations operations, Caller caller) {
        switch (verb) {
            case "RELOAD" -> operations.reload(caller);
            case "PAUSE", "RESUME" -> operations.setPaused(caller, argument, verb.equals("PAUSE"));
            case "CHECKPOINT" -> operations.checkpoint(caller, argument);
            case "CANCEL", "KILL" -> operations.signal(caller, argument, verb.equals("KILL"));
            default -> operations.require(caller);
        }
    }
}
