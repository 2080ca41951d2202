package io.lakegate.worker.sql.builtin.time;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A template of to_char, to_date or to_timestamp, split into patterns and the characters between them. */
record Template(List<Part> parts) {
    sealed interface Part {}

    record Literal(int character, boolean quoted) implements Part {}

    /**
     * @param name in capitals
     * @param written its letter case decides that of a word
     * @param unpadded whether FM came before it
     * @param translated whether TM came before it
     * @param ordinal TH, th or nothing
     */
    record Keyword(String name, String written, boolean unpadded, boolean translated, String ordinal) implements Part {}

    static final List<String> MONTHS = List.of(
            "January February March April May June July August September October November December".split(" ", -1));
    static final List<String> DAYS = List.of("Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ", -1));
    static final List<String> ROMAN_MONTHS = List.of("I II III IV V VI VII VIII IX X XI XII".split(" ", -1));

    /** A name stands before any shorter one that it starts with. */
    private static final String NAMES = "A\\.D\\.|A\\.M\\.|AD|AM|B\\.C\\.|BC|CC|DAY|DDD|DD|DY|FF[1-6]|FX|HH24|HH12|HH"
            + "|IDDD|ID|IW|IYYY|IYY|IY|I|J|MI|MM|MONTH|MON|MS|OF|P\\.M\\.|PM|Q|RM|SSSSS|SSSS|SS|TZH|TZM|TZ|US|WW|W"
            + "|Y,YYY|YYYY|YYY|YY|Y|D";

    private static final Pattern KEYWORD = Pattern.compile(
            "(FM|fm|TM|tm)?+(?:(Day|Dy|Month|Mon|" + NAMES + "|" + NAMES.toLowerCase(Locale.ROOT) + ")(TH|th|SP)?)?");

    /** By name, or for a word by its spelling. FM comes first where it has been written. */
    private static final Map<String, String> STRFTIME = Stream.of(
                    "YYYY=Y YY=y MM=m FMMM=-m DD=d FMDD=-d DDD=j IW=V IYYY=G HH24=H HH12=I HH=I MI=M SS=S MS=g US=f Mon=b Dy=a FMMonth=B FMDay=A AM=p PM=p"
                            .split(" ", -1))
            .collect(Collectors.toMap(pair -> pair.split("=", 2)[0], pair -> "%" + pair.split("=", 2)[1]));

    /** The format with which DuckDB prints the same for a year of four digits, if there is one. */
    Optional<String> forStrftime() {
        StringBuilder format = new StringBuilder();
        for (Part part : parts) {
            switch (part) {
                case Literal(int character, boolean _) ->
                    format.append(character == '%' ? "%%" : Character.toString(character));
                case Keyword key -> {
                    boolean word =
                            Set.of("MON", "MONTH", "DY", "DAY", "AM", "PM").contains(key.name());
                    String field = STRFTIME.get((key.unpadded() ? "FM" : "") + (word ? key.written() : key.name()));
                    if (field == null || key.translated() || !key.ordinal().isEmpty()) {
                        return Optional.empty();
                    }
                    format.append(field);
                }
            }
        }
        return format.isEmpty() ? Optional.empty() : Optional.of(format.toString());
    }

    static Template parse(String text) {
        List<Part> parts = new ArrayList<>();
        Matcher keyword = KEYWORD.matcher(text);
        boolean quoted = false;
        int at = 0;
        while (at < text.length()) {
            if (!quoted && keyword.region(at, text.length()).lookingAt() && keyword.end() > at) {
                if (keyword.group(2) != null) {
                    parts.add(keyword(keyword));
                }
                at = keyword.end();
            } else if (text.charAt(at) == '"') {
                quoted = !quoted;
                at++;
            } else {
                boolean escape =
                        text.charAt(at) == '\\' && at + 1 < text.length() && (quoted || text.charAt(at + 1) == '"');
                at += escape ? 1 : 0;
                parts.add(new Literal(text.codePointAt(at), quoted));
                at = text.offsetByCodePoints(at, 1);
            }
        }
        return new Template(parts);
    }

    private static Keyword keyword(Matcher found) {
        String written = found.group(2);
        boolean unpadded = "FM".equalsIgnoreCase(found.group(1));
        boolean translated = "TM".equalsIgnoreCase(found.group(1));
        String ordinal = "TH".equalsIgnoreCase(found.group(3)) ? found.group(3) : "";
        return new Keyword(written.toUpperCase(Locale.ROOT), written, unpadded, translated, ordinal);
    }
}
