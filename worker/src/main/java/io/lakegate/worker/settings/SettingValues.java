package io.lakegate.worker.settings;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Checks a parameter's new value, and gives its canonical form. */
final class SettingValues {
    /** Another value would change what a statement means, in a way that Lakegate does not follow. */
    private static final Set<String> FIXED = Set.of(
            "standard_conforming_strings",
            "array_nulls",
            "transform_null_equals",
            "default_with_oids",
            "exit_on_error",
            "timezone_abbreviations");

    private SettingValues() {}

    /** The text that SET's list of values stands for. */
    static String join(Setting setting, List<String> values) {
        if (setting.name().equals("search_path")) {
            return SearchPath.of(values);
        }
        if (values.size() > 1 && !setting.name().equals("DateStyle")) {
            throw SqlException.invalidParameter("SET %s takes only one argument".formatted(setting.name()));
        }
        return String.join(", ", values);
    }

    static String canonical(Setting setting, String text, String current) {
        String value = switch (setting.type()) {
            case "bool" -> bool(setting, text);
            case "integer", "real" -> Quantities.parse(setting, text);
            case "enum" -> choice(setting, text);
            default -> string(setting, text, current);
        };
        if (FIXED.contains(setting.name()) && !value.equalsIgnoreCase(setting.initial())) {
            throw unsupported(setting, text, setting.initial());
        }
        return value;
    }

    private static String string(Setting setting, String text, String current) {
        return switch (setting.name()) {
            case "TimeZone" -> {
                SessionZone zone = SessionZone.parse(text).orElseThrow(() -> invalid(setting, text));
                zone.engineName();
                yield zone.name();
            }
            case "DateStyle" -> dateStyle(setting, text, current);
            case "client_encoding" -> encoding(setting, text);
            case "search_path" -> SearchPath.parse(text).map(_ -> text).orElseThrow(() -> invalid(setting, text));
            case "application_name" ->
                text.substring(0, Math.min(text.length(), 63)).replaceAll("[^ -~]", "?");
            default -> text;
        };
    }

    private static String bool(Setting setting, String text) {
        String word = text.toLowerCase(Locale.ROOT);
        if (!word.isEmpty() && ("true".startsWith(word) || "yes".startsWith(word) || word.matches("on|1"))) {
            return "on";
        }
        if (!word.isEmpty() && ("false".startsWith(word) || "no".startsWith(word) || word.matches("off?|0"))) {
            return "off";
        }
        throw SqlException.invalidParameter("parameter \"%s\" requires a Boolean value".formatted(setting.name()));
    }

    private static String choice(Setting setting, String text) {
        String word = text.toLowerCase(Locale.ROOT);
        if (setting.choices().contains(word)) {
            return word;
        }
        if (setting.choices().contains("on") && word.matches("true|false|yes|no|1|0")) {
            return bool(setting, word);
        }
        if (setting.choices().contains("debug2") && word.matches("debug|info")) {
            return word.equals("debug") ? "debug2" : word;
        }
        throw invalid(setting, text).withHint("Available values: " + String.join(", ", setting.choices()) + ".");
    }

    private static String dateStyle(Setting setting, String text, String current) {
        String order = current.substring(current.length() - 3);
        for (String word : text.toUpperCase(Locale.ROOT).split(",", -1)) {
            order = switch (word.strip()) {
                case "ISO" -> order;
                case "YMD" -> "YMD";
                case "DMY", "EURO", "EUROPEAN" -> "DMY";
                case "MDY", "US", "NONEURO", "NONEUROPEAN", "DEFAULT" -> "MDY";
                case "SQL", "POSTGRES", "GERMAN" -> throw unsupported(setting, text, "ISO");
                default -> throw invalid(setting, text);
            };
        }
        return "ISO, " + order;
    }

    /** PostgreSQL ignores punctuation here, which lets asyncpg send 'utf-8' with its quotes. */
    private static String encoding(Setting setting, String text) {
        return switch (text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "")) {
            case "utf8", "unicode" -> "UTF8";
            case "sqlascii" -> "SQL_ASCII";
            default -> throw unsupported(setting, text, "UTF8");
        };
    }

    static SqlException invalid(Setting setting, String text) {
        return SqlException.invalidParameter(
                "invalid value for parameter \"%s\": \"%s\"".formatted(setting.name(), text));
    }

    private static SqlException unsupported(Setting setting, String text, String supported) {
        return SqlState.FEATURE_NOT_SUPPORTED
                .error("parameter \"%s\" cannot be \"%s\" in Lakegate", setting.name(), text)
                .withHint("Set it to " + supported + ".");
    }
}
