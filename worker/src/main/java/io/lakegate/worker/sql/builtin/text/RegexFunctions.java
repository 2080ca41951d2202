package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.builtin.text.regex.Match;
import io.lakegate.worker.sql.builtin.text.regex.Regex;
import io.lakegate.worker.sql.builtin.text.regex.RegexFlags;
import io.lakegate.worker.sql.rules.Arguments;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The regexp functions. Each takes the text and then the pattern, and may be called without its later arguments. */
final class RegexFunctions {
    private static final int ALL = Integer.MAX_VALUE;

    private RegexFunctions() {}

    static boolean test(Arguments arguments) {
        return regex(arguments, single(arguments, 2, "regexp_like")).occursIn(text(arguments));
    }

    static @Nullable String substring(Arguments arguments) {
        List<Match> found = find(arguments, RegexFlags.NONE, 0, 1);
        Match first = found.isEmpty() ? null : found.getFirst();
        return first == null ? null : first.group(Math.min(first.groups(), 1));
    }

    static @Nullable List<Datum> match(Arguments arguments) {
        List<Match> found = find(arguments, single(arguments, 2, "regexp_match"), 0, 1);
        return found.isEmpty() ? null : groups(found.getFirst());
    }

    static List<List<Datum>> matches(Arguments arguments) {
        RegexFlags flags = flags(arguments, 2);
        List<Match> found = find(arguments, flags, 0, flags.global() ? ALL : 1);
        return found.stream().map(RegexFunctions::groups).toList();
    }

    private static List<Datum> groups(Match match) {
        List<Datum> groups = new ArrayList<>();
        for (int number = Math.min(match.groups(), 1); number <= match.groups(); number++) {
            String group = match.group(number);
            groups.add(group == null ? Datum.NULL : new Datum.Text(group));
        }
        return groups;
    }

    static List<String> split(Arguments arguments) {
        int[] text = text(arguments);
        List<String> parts = new ArrayList<>();
        int from = 0;
        for (Match match :
                regex(arguments, single(arguments, 2, "regexp_split_to_array")).matches(text, 0, ALL)) {
            // An empty match does not split at either end, or right after another match.
            if (match.start(0) < text.length && match.end(0) > from) {
                parts.add(new String(text, from, match.start(0) - from));
                from = match.end(0);
            }
        }
        parts.add(new String(text, from, text.length - from));
        return parts;
    }

    static int count(Arguments arguments) {
        RegexFlags flags = single(arguments, 3, "regexp_count");
        return find(arguments, flags, number(arguments, 2, "start", 1) - 1, ALL).size();
    }

    static int position(Arguments arguments) {
        int end = number(arguments, 4, "endoption", 0);
        if (end > 1) {
            throw badParameter("endoption", end);
        }
        int group = number(arguments, 6, "subexpr", 0);
        return nth(arguments, single(arguments, 5, "regexp_instr"))
                .map(match -> 1 + (end == 0 ? match.start(chosen(match, group)) : match.end(chosen(match, group))))
                .orElse(0);
    }

    static @Nullable String substr(Arguments arguments) {
        int group = number(arguments, 5, "subexpr", 0);
        return nth(arguments, single(arguments, 4, "regexp_substr"))
                .map(match -> match.group(chosen(match, group)))
                .orElse(null);
    }

    /** A pattern with no groups counts as its own first group. */
    private static int chosen(Match match, int group) {
        return match.groups() == 0 && group == 1 ? 0 : group;
    }

    private static Optional<Match> nth(Arguments arguments, RegexFlags flags) {
        int start = number(arguments, 2, "start", 1);
        int wanted = number(arguments, 3, "n", 1);
        List<Match> found = find(arguments, flags, start - 1, wanted);
        return found.stream().skip(wanted - 1L).findFirst();
    }

    private static List<Match> find(Arguments arguments, RegexFlags flags, int from, int most) {
        return regex(arguments, flags).matches(text(arguments), from, most);
    }

    static String replace(Arguments arguments) {
        RegexFlags flags = flags(arguments, 3);
        return replace(arguments, flags, 1, flags.global() ? 0 : 1);
    }

    static String replaceFrom(Arguments arguments) {
        int start = number(arguments, 3, "start", 1);
        return replace(arguments, flags(arguments, 5), start, arguments.count() > 4 ? number(arguments, 4, "n", 0) : 1);
    }

    /** Replaces the match with this number, or all of them for zero. */
    private static String replace(Arguments arguments, RegexFlags flags, int start, int wanted) {
        int[] text = text(arguments);
        List<Match> matches = regex(arguments, flags).matches(text, start - 1, wanted == 0 ? ALL : wanted);
        StringBuilder out = new StringBuilder();
        int copied = 0;
        for (Match match : matches.subList(Math.clamp(wanted - 1L, 0, matches.size()), matches.size())) {
            out.append(new String(text, copied, match.start(0) - copied));
            expand(arguments.text(2), match, out);
            copied = match.end(0);
        }
        return out.append(new String(text, copied, text.length - copied)).toString();
    }

    private static void expand(String replacement, Match match, StringBuilder out) {
        int at = 0;
        while (at < replacement.length()) {
            char letter = replacement.charAt(at++);
            int group =
                    letter == '\\' && at < replacement.length() ? "&123456789\\".indexOf(replacement.charAt(at)) : -1;
            if (group < 0 || group > 9) {
                out.append(letter);
            } else {
                out.append(Objects.requireNonNullElse(match.group(group), ""));
            }
            at += group < 0 ? 0 : 1;
            Operands.checkedLength(out.length());
        }
    }

    private static int[] text(Arguments arguments) {
        String text = arguments.text(0);
        int[] letters = new int[text.codePointCount(0, text.length())];
        for (int i = 0, at = 0; i < letters.length; i++) {
            letters[i] = text.codePointAt(at);
            at += Character.charCount(letters[i]);
        }
        return letters;
    }

    private static Regex regex(Arguments arguments, RegexFlags flags) {
        return arguments.kept(1, Map.entry(arguments.text(1), flags), key -> Regex.of(key.getKey(), key.getValue()));
    }

    private static RegexFlags flags(Arguments arguments, int index) {
        return index < arguments.count()
                ? arguments.parsed(index, letters -> RegexFlags.NONE.with(letters))
                : RegexFlags.NONE;
    }

    private static RegexFlags single(Arguments arguments, int index, String function) {
        RegexFlags flags = flags(arguments, index);
        if (flags.global()) {
            throw SqlState.INVALID_PARAMETER_VALUE.error(function + "() does not support the \"global\" option");
        }
        return flags;
    }

    /** The least value is also the default. */
    private static int number(Arguments arguments, int index, String name, int least) {
        int value = index < arguments.count() ? arguments.int4(index) : least;
        if (value < least) {
            throw badParameter(name, value);
        }
        return value;
    }

    private static SqlException badParameter(String name, int value) {
        return SqlState.INVALID_PARAMETER_VALUE.error("invalid value for parameter \"%s\": %d", name, value);
    }
}
