package io.lakegate.it.manual;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Unchecked;
import io.lakegate.it.manual.Links.Link;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LinksTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("lakegate.checkout", ".."))
            .toAbsolutePath()
            .normalize();

    private static final Pattern PAGE = Pattern.compile("\\bdocs/[\\w/-]+\\.\\w+(#[\\w-]+)?");

    private final List<Link> links = Links.under(CHECKOUT);

    @Test
    void everyLinkLeadsToAFileAndAHeading() {
        assertThat(links).isNotEmpty().filteredOn(Link::isBroken).isEmpty();
    }

    @Test
    void everyLinkStaysWithinWhatTheArchivePacks() throws IOException {
        String pack = Files.readString(CHECKOUT.resolve("dist/pack"));
        List<Path> packed = Stream.of(pack.split("\nmanual=\\(", 2)[1].split("\\)", 2)[0].split("\\s+"))
                .map(CHECKOUT::resolve)
                .toList();

        assertThat(links)
                .filteredOn(link -> packed.stream().noneMatch(link.target()::startsWith))
                .isEmpty();
    }

    @Test
    void readmeLinksToEveryPage() throws IOException {
        List<Path> listed = links.stream()
                .filter(link -> link.source().endsWith("README.md"))
                .map(Link::target)
                .toList();

        try (Stream<Path> files = Files.list(CHECKOUT.resolve("docs"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".md"))).isSubsetOf(listed);
        }
    }

    @Test
    void everyPageThatTheCodeNamesExists() {
        List<Link> named = Stream.of(
                        "bin",
                        "docker",
                        "dist/pack",
                        "dist/lakegate.service",
                        "config/examples",
                        "config/src",
                        "protocol/src",
                        "gateway/src",
                        "worker/src",
                        "integration-tests/src")
                .flatMap(place -> Unchecked.get(() -> Files.walk(CHECKOUT.resolve(place))))
                .filter(Files::isRegularFile)
                .flatMap(file -> PAGE.matcher(Unchecked.get(() -> Files.readString(file, ISO_8859_1)))
                        .results()
                        .map(path -> Link.of(file, CHECKOUT, path.group())))
                .toList();

        assertThat(named).isNotEmpty().filteredOn(Link::isBroken).isEmpty();
    }
}
