package io.lakegate.worker.settings;

import io.lakegate.protocol.SqlException;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numeric parameters, which are kept in their own unit and may be written and shown in another. */
final class Quantities {
    private static final Pattern QUANTITY =
            Pattern.compile("\\s*([-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?)\\s*([a-zA-Z]*)\\s*");

    private record Unit(String name, double size) {}

    private static final List<Unit> TIMES = List.of(
            new Unit("d", 86_400e6),
            new Unit("h", 3_600e6),
            new Unit("min", 60e6),
            new Unit("s", 1e6),
            new Unit("ms", 1e3),
            new Unit("us", 1));
    private static final List<Unit> SIZES = List.of(
            new Unit("TB", 0x1p40),
            new Unit("GB", 0x1p30),
            new Unit("MB", 0x1p20),
            new Unit("kB", 0x1p10),
            new Unit("B", 1));

    private Quantities() {}

    static String parse(Setting setting, String text) {
        Matcher parts = QUANTITY.matcher(text);
        if (text.length() > 64 || !parts.matches()) {
            throw SettingValues.invalid(setting, text);
        }
        double value = Double.parseDouble(parts.group(1));
        if (!parts.group(2).isEmpty()) {
            value *= sizeOf(setting, parts.group(2), text) / ownUnit(setting);
        }
        if (!Double.isFinite(value)) {
            throw SettingValues.invalid(setting, text);
        }
        value = setting.type().equals("integer") ? Math.rint(value) : value;
        if (value < Double.parseDouble(setting.minimum()) || value > Double.parseDouble(setting.maximum())) {
            String given = (plain(value) + " " + setting.unit()).strip();
            throw SqlException.invalidParameter("%s is outside the valid range for parameter \"%s\" (%s .. %s)"
                    .formatted(given, setting.name(), setting.minimum(), setting.maximum()));
        }
        return plain(value);
    }

    /** In the largest unit that leaves a whole number. */
    static String show(Setting setting, String value) {
        if (setting.unit().isEmpty() || Double.parseDouble(value) <= 0) {
            return value;
        }
        double size = Double.parseDouble(value) * ownUnit(setting);
        return family(setting).stream()
                .filter(unit -> size % unit.size() == 0)
                .map(unit -> plain(size / unit.size()) + unit.name())
                .findFirst()
                .orElse(value + setting.unit());
    }

    private static double ownUnit(Setting setting) {
        return setting.unit().equals("8kB") ? 8192 : sizeOf(setting, setting.unit(), setting.unit());
    }

    private static double sizeOf(Setting setting, String unit, String text) {
        List<Unit> family = family(setting);
        for (Unit candidate : family) {
            if (candidate.name().equals(unit)) {
                return candidate.size();
            }
        }
        SqlException invalid = SettingValues.invalid(setting, text);
        List<String> names = family.reversed().stream().map(Unit::name).toList();
        throw family.isEmpty()
                ? invalid
                : invalid.withHint("Valid units for this parameter are " + String.join(", ", names) + ".");
    }

    private static List<Unit> family(Setting setting) {
        return setting.unit().isEmpty() ? List.of() : setting.unit().endsWith("B") ? SIZES : TIMES;
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}
