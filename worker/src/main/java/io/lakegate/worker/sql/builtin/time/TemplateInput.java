package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.RuleBook;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads text by a template, for to_date and to_timestamp. Without FX, it is lenient about spaces and separators. */
final class TemplateInput {
    private static final Set<String> WORDS = Set.of(
            "AD", "BC", "A.D.", "B.C.", "AM", "PM", "A.M.", "P.M.", "MONTH", "MON", "DAY", "DY", "RM", "FX", "TZ",
            "TZH", "OF");
    private static final Set<String> OF_ISO_WEEKS = Set.of("IYYY", "IYY", "IY", "I", "IW", "ID", "IDDD");
    private static final Set<String> OF_MONTHS =
            Set.of("Y,YYY", "YYYY", "YYY", "YY", "Y", "MM", "MONTH", "MON", "RM", "WW", "W", "DDD", "DD", "D");

    private static final List<String> PLAIN_FIELDS = List.of("YYYY", "MM", "DD", "HH24", "MI", "SS");

    private final String text;
    private final List<Template.Part> parts;
    private final ReadFields fields;
    private int at;
    private int index;
    private boolean fixed;
    /** How many more characters have been skipped, since the last field, than the template has had. */
    private int skipped;

    private TemplateInput(Arguments arguments) {
        text = arguments.text(0);
        parts = arguments.parsed(1, Template::parse).parts();
        fields = new ReadFields(text);
    }

    static void addTo(RuleBook rules) {
        rules.java("to_date(text,text)", a -> {
            LocalDateTime plain = plain(a);
            return plain == null ? new TemplateInput(a).read().date() : Moments.date(plain.toLocalDate());
        });
        rules.java("to_timestamp(text,text)", a -> {
            LocalDateTime plain = plain(a);
            return plain == null
                    ? new TemplateInput(a).read().timestamp(a.zone())
                    : Moments.timestamp(Moments.toUtc(Moments.of(plain), a.zone()));
        });
    }

    /** Reads the usual case quickly: a valid moment whose numbers have their full widths, with just the template's punctuation between them. Otherwise it gives null. */
    private static @Nullable LocalDateTime plain(Arguments arguments) {
        String text = arguments.text(0);
        int[] fields = new int[PLAIN_FIELDS.size()];
        int seen = 0;
        int at = 0;
        for (Template.Part part : arguments.parsed(1, Template::parse).parts()) {
            if (part instanceof Template.Literal(int mark, boolean quoted)) {
                // After a space or another mark, the general reader may take a minus for a sign.
                if (quoted
                        || at == 0
                        || at >= text.length()
                        || text.charAt(at) != mark
                        || "-/.: ".indexOf(mark) < 0
                        || !Character.isDigit(text.charAt(at++ - 1))) {
                    return null;
                }
                continue;
            }
            Template.Keyword key = (Template.Keyword) part;
            int field = PLAIN_FIELDS.indexOf(key.name());
            int end = at + (field == 0 ? 4 : 2);
            if (field < 0
                    || (seen >> field & 1) == 1
                    || key.unpadded()
                    || !key.ordinal().isEmpty()
                    || end > text.length()) {
                return null;
            }
            seen |= 1 << field;
            for (; at < end; at++) {
                if (text.charAt(at) < '0' || text.charAt(at) > '9') {
                    return null;
                }
                fields[field] = fields[field] * 10 + text.charAt(at) - '0';
            }
        }
        boolean valid = at == text.length()
                && fields[0] > 0
                && fields[1] >= 1
                && fields[1] <= 12
                && fields[2] >= 1
                && fields[2] <= Month.of(fields[1]).length(Year.isLeap(fields[0]))
                && fields[3] < 24
                && fields[4] < 60
                && fields[5] < 60;
        return valid ? LocalDateTime.of(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]) : null;
    }

    private ReadFields read() {
        for (; index < parts.size() && at < text.length(); index++) {
            Template.Part part = parts.get(index);
            if (part instanceof Template.Keyword key ? !key.name().equals("FX") : index == 0) {
                skipSpaces();
            }
            switch (part) {
                case Template.Literal literal -> skip(literal);
                case Template.Keyword key -> {
                    if (OF_ISO_WEEKS.contains(key.name()) || OF_MONTHS.contains(key.name())) {
                        fields.useIsoWeeks(OF_ISO_WEEKS.contains(key.name()));
                    }
                    read(key);
                    if (!key.ordinal().isEmpty() && !WORDS.contains(key.name())) {
                        at = Math.min(at + 2, text.length());
                    }
                    skipped = 0;
                    skipSpaces();
                }
            }
        }
        return fields;
    }

    private void skipSpaces() {
        for (; !fixed && Character.isWhitespace(next()); at++) {
            skipped++;
        }
    }

    private char next() {
        return at < text.length() ? text.charAt(at) : 0;
    }

    private void skip(Template.Literal literal) {
        boolean separator = !literal.quoted() && isSeparator(literal.character());
        if (!fixed && (separator ? !isSeparator(next()) : skipped > 0)) {
            skipped--;
        } else if (at < text.length()) {
            at = text.offsetByCodePoints(at, 1);
        }
    }

    private static boolean isSeparator(int character) {
        return character > 0 && character < 0x7f && !Character.isLetterOrDigit(character);
    }

    private void read(Template.Keyword key) {
        String name = key.name();
        switch (name) {
            case "FX" -> fixed = true;
            case "AM", "PM", "A.M.", "P.M." -> {
                List<String> halves = name.length() == 2 ? List.of("AM", "PM") : List.of("A.M.", "P.M.");
                fields.set("PM", key, word(key, halves));
                fields.set("HH12", key, 1);
            }
            case "AD", "BC" -> fields.set("BC", key, word(key, List.of("AD", "BC")));
            case "A.D.", "B.C." -> fields.set("BC", key, word(key, List.of("A.D.", "B.C.")));
            case "HH", "HH12" -> {
                fields.set("HH", key, number(key, 2));
                fields.set("HH12", key, 1);
            }
            case "HH24" -> fields.set("HH", key, number(key, 2));
            case "SSSS", "SSSSS" -> fields.set("SSSS", key, number(key, name.length()));
            case "MS" -> fields.set("MS", key, fraction(key, 3, 3));
            case "US" -> fields.set("US", key, fraction(key, 6, 6));
            case "FF1", "FF2", "FF3", "FF4", "FF5", "FF6" -> {
                fields.set("US", key, fraction(key, name.charAt(2) - '0', 6));
                fields.set("FF", key, name.charAt(2) - '0');
            }
            case "TZ", "OF" ->
                throw SqlState.FEATURE_NOT_SUPPORTED.error(
                        "formatting field \"%s\" is only supported in to_char", key.written());
            case "TZH" -> offsetHours(key);
            case "TZM" -> fields.set(name, key, number(key, 2));
            case "MONTH" -> fields.set("MM", key, word(key, Template.MONTHS) + 1);
            case "MON" -> fields.set("MM", key, word(key, abbreviated(Template.MONTHS)) + 1);
            case "RM" -> fields.set("MM", key, word(key, Template.ROMAN_MONTHS) + 1);
            case "DAY" -> fields.set("D", key, word(key, Template.DAYS) + 1);
            case "DY" -> fields.set("D", key, word(key, abbreviated(Template.DAYS)) + 1);
            case "ID" -> fields.set("D", key, Math.min(number(key, 1), 7) % 7 + 1);
            case "IDDD" -> fields.set("DDD", key, number(key, 3));
            case "IW" -> fields.set("WW", key, number(key, 2));
            case "Y,YYY" -> yearWithComma(key);
            case "YYYY", "IYYY" -> fields.set("YYYY", key, number(key, 4));
            case "YYY", "IYY", "YY", "IY", "Y", "I" -> {
                int start = at;
                int year = number(key, name.length());
                fields.set("YYYY", key, at - start < 4 ? nearest2020(year) : year);
                fields.set("YY", key, name.length() < 3 ? 1 : 0);
            }
            default -> fields.set(name, key, number(key, name.length()));
        }
    }

    private static List<String> abbreviated(List<String> words) {
        return words.stream().map(word -> word.substring(0, 3)).toList();
    }

    private static int nearest2020(int year) {
        return year + (year < 70 ? 2000 : year < 100 ? 1900 : year < 520 ? 2000 : year < 1000 ? 1000 : 0);
    }

    private void yearWithComma(Template.Keyword key) {
        int start = at;
        long thousands = digits(key, text.length());
        boolean hasComma = at > start && next() == ',';
        int comma = ++at;
        long rest = hasComma ? digits(key, Math.min(at + 3, text.length())) : 0;
        if (at == comma) {
            throw ReadFields.badFormat("invalid input string for \"Y,YYY\"");
        }
        fields.set("YYYY", key, Math.clamp(thousands * 1000 + rest, Integer.MIN_VALUE, Integer.MAX_VALUE));
    }

    private void offsetHours(Template.Keyword key) {
        // The minus may have been skipped as a separator.
        boolean signed = next() == '+' || next() == '-' || next() == ' ';
        boolean west = signed ? next() == '-' : skipped > 0 && text.charAt(at - 1) == '-';
        at += signed ? 1 : 0;
        fields.set("sign", key, west ? -1 : 1);
        fields.set("TZH", key, number(key, 2));
    }

    /** The index of the longest of the words that comes next. */
    private int word(Template.Keyword key, List<String> words) {
        String found = words.stream()
                .filter(word -> text.regionMatches(true, at, word, 0, word.length()))
                .max(Comparator.comparingInt(String::length))
                .orElseThrow(() -> invalid(key, text.substring(at).split("\\s", 2)[0]));
        at += found.length();
        return words.indexOf(found);
    }

    private int fraction(Template.Keyword key, int width, int scale) {
        int start = at;
        int value = number(key, width);
        return value * Math.powExact(10, Math.max(0, scale - (at - start)));
    }

    /** It takes exactly its width if a number follows at once, and otherwise all the digits there are. */
    private int number(Template.Keyword key, int width) {
        while (Character.isWhitespace(next())) {
            at++;
        }
        int start = at;
        int end = Math.min(at + width, text.length());
        boolean exact = !key.unpadded() && key.ordinal().isEmpty() && isNumberNext();
        if (exact && end - start < width) {
            throw ReadFields.badFormat("source string too short for \"%s\" formatting field".formatted(key.written()));
        }
        int value = digits(key, exact ? end : text.length());
        if (at == start || (exact && at < end)) {
            throw invalid(key, text.substring(start, end));
        }
        return value;
    }

    private boolean isNumberNext() {
        return index + 1 < parts.size()
                && switch (parts.get(index + 1)) {
                    case Template.Keyword key -> !WORDS.contains(key.name());
                    case Template.Literal literal -> Character.isDigit(literal.character());
                };
    }

    /** It stays where it is if no number comes next. */
    private int digits(Template.Keyword key, int limit) {
        int first = next() == '-' || next() == '+' ? at + 1 : at;
        int end = first;
        while (end < limit && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        if (end == first) {
            return 0;
        }
        try {
            int value = Integer.parseInt(text, at, end, 10);
            at = end;
            return value;
        } catch (NumberFormatException _) {
            throw SqlState.DATETIME_FIELD_OVERFLOW.error(
                    "value for \"%s\" in source string is out of range", key.written());
        }
    }

    private static SqlException invalid(Template.Keyword key, String value) {
        return ReadFields.badFormat("invalid value \"%s\" for \"%s\"".formatted(value, key.written()));
    }
}
