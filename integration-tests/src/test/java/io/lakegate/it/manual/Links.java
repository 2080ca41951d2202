package io.lakegate.it.manual;

import io.lakegate.it.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the manual's relative links, in a checkout or an unpacked archive. */
public final class Links {
    private static final Pattern CODE = Pattern.compile("(?s)```.*?```");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

    private Links() {}

    /** @param anchor a heading of the target in GitHub's spelling, or empty */
    public record Link(Path source, Path target, String anchor) {
        /** @param address a path that starts from {@code folder}, a {@code #anchor} in the source, or both */
        static Link of(Path source, Path folder, String address) {
            String[] parts = address.split("#", 2);
            Path target = parts[0].isEmpty() ? source : folder.resolve(parts[0]).normalize();
            return new Link(source, target, parts.length == 2 ? parts[1] : "");
        }

        public boolean isBroken() {
            return !Files.exists(target)
                    || !(anchor.isEmpty() || anchors(target).contains(anchor));
        }
    }

    /** Those of the pages in this folder and in its docs/. */
    public static List<Link> under(Path root) {
        return Stream.of(root, root.resolve("docs"))
                .flatMap(folder -> Unchecked.get(() -> Files.list(folder)))
                .filter(file -> file.toString().endsWith(".md"))
                .flatMap(page ->
                        LINK.matcher(prose(page)).results().map(link -> Link.of(page, page.getParent(), link.group(1))))
                .toList();
    }

    private static List<String> anchors(Path page) {
        return HEADING.matcher(prose(page))
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static String prose(Path page) {
        return CODE.matcher(Unchecked.get(() -> Files.readString(page))).replaceAll("");
    }
}
