package io.lakegate.config;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A version of the DuckLake specification. 0.10 is after 0.4, and 0.4-dev1 is before it. */
public record SpecVersion(int major, int minor, int patch, int preview) implements Comparable<SpecVersion> {
    private static final int RELEASED = Integer.MAX_VALUE;
    private static final Pattern FORM = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})(?:\\.(\\d{1,9}))?(?:-dev(\\d{1,9}))?");
    private static final Comparator<SpecVersion> ORDER = Comparator.comparingInt(SpecVersion::major)
            .thenComparingInt(SpecVersion::minor)
            .thenComparingInt(SpecVersion::patch)
            .thenComparingInt(SpecVersion::preview);

    public static final SpecVersion SUPPORTED =
            parse(Installation.LAKE_SPEC_VERSION).orElseThrow();

    public static Optional<SpecVersion> parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new SpecVersion(
                Integer.parseInt(parts.group(1)),
                Integer.parseInt(parts.group(2)),
                parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)),
                parts.group(4) == null ? RELEASED : Integer.parseInt(parts.group(4))));
    }

    @Override
    public int compareTo(SpecVersion other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return major + "." + minor + (patch == 0 ? "" : "." + patch) + (preview == RELEASED ? "" : "-dev" + preview);
    }
}
