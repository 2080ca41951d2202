package io.lakegate.it.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.it.harness.Unchecked;
import io.lakegate.protocol.value.BaseType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The inputs that the fuzzer starts from. Most are the cases of other tests. */
final class Seeds {
    private static final Path CHECKOUT = Path.of(System.getProperty("lakegate.checkout", ".."));

    private Seeds() {}

    static List<byte[]> frames() {
        return bytes(
                "\3\0\0\0\22\0\3\0\0user\0abc\0\0",
                "\77\0\0\0\10\4\322\26\57",
                "\1\0\0\0\20\4\322\26\56\0\0\0\1\0\0\0\2",
                "\2Q\0\0\0\6a\0P\0\0\0\16s\0q\0\0\1\0\0\0\27S\0\0\0\4",
                "\7B\0\0\0\25\0\0\0\1\0\1\0\1\0\0\0\1x\0\1\0\0D\0\0\0\6P\0E\0\0\0\11\0\0\0\0\0",
                "\0d\0\0\0\5xc\0\0\0\4f\0\0\0\5\0C\0\0\0\6S\0X\0\0\0\4");
    }

    static List<byte[]> logins() {
        String rest = ",r=clientserver,p=" + "A".repeat(43) + "=\n-c search_path=a\\ b --time-zone=UTC";
        return bytes(
                "SCRAM-SHA-256\nn,,n=,r=client\nc=biws" + rest,
                "SCRAM-SHA-256\ny,,n=,r=client\nc=eSws" + rest,
                "SCRAM-SHA-256-PLUS\np=tls-server-end-point,,n=,r=client\nc=cD10bHMtc2VydmVyLWVuZC1wb2ludCwsAQID"
                        + rest);
    }

    static List<byte[]> values() {
        List<byte[]> seeds = new ArrayList<>();
        for (String line : lines("protocol/src/test/resources/io/lakegate/protocol/value/input/answers.txt")) {
            String[] fields = line.split("\\|");
            for (BaseType base : BaseType.values()) {
                String name = base.name().toLowerCase(Locale.ROOT);
                if (fields.length == 3 && fields[0].matches("_?" + name + "\\b.*")) {
                    boolean array = fields[0].startsWith("_") || fields[0].endsWith("]");
                    String head = "" + (char) base.ordinal() + (char) (array ? ValueTarget.ARRAY : 0);
                    seeds.add((head + fields[1]).getBytes(UTF_8));
                    if (fields[2].matches("(\\p{XDigit}{2})+")) {
                        seeds.addAll(bytes(head + new String(HexFormat.of().parseHex(fields[2]), ISO_8859_1)));
                    }
                }
            }
        }
        return seeds;
    }

    static List<byte[]> copies() {
        List<byte[]> seeds =
                new ArrayList<>(bytes("\0\2PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0\0\2\0\0\0\1x\377\377\377\377\377\377"));
        for (char options = 1; options < CopyTarget.OPTIONS.size(); options++) {
            seeds.addAll(bytes(
                    options + "\0a\tb\n\\N\t\\x41\\101\\n\203\\\n\\.\n",
                    options + "\2a,b\r\n\"x\"\"\r\ny\",\351\100\r\n,\"\"\r\n\\.\r\n"));
        }
        return seeds;
    }

    static List<byte[]> sql() {
        return statements().stream().map(line -> line.getBytes(UTF_8)).toList();
    }

    static List<String> statements() {
        String folder = "integration-tests/src/test/resources/differential/";
        return Stream.of(CHECKOUT.resolve(folder).toFile().list((_, name) -> name.endsWith(".sql")))
                .sorted()
                .flatMap(name -> lines(folder + name).stream())
                .filter(line -> !line.startsWith("--"))
                .toList();
    }

    private static List<String> lines(String file) {
        return Unchecked.get(() -> Files.readAllLines(CHECKOUT.resolve(file)));
    }

    private static List<byte[]> bytes(String... texts) {
        return Stream.of(texts).map(text -> text.getBytes(ISO_8859_1)).toList();
    }
}
