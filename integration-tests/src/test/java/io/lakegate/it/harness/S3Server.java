package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;

/** The run's S3Proxy. It checks signatures, and obeys conditional writes as long as they do not race. */
public final class S3Server {
    public static final String KEY_ID = "lakegate-test";

    /** With the characters that break SQL, if it is not quoted. */
    public static final String SECRET = "s3-it's/a+secret);--";

    private static final String VERSION = "3.0.0";
    private static S3Server shared;

    private final Path root = Scratch.directory();
    private final int port = Servers.dockerAnswers() ? container() : installed();

    private S3Server() {}

    public static synchronized S3Server shared() {
        if (shared == null) {
            shared = new S3Server();
        }
        return shared;
    }

    public int port() {
        return port;
    }

    /** The host and port. */
    public String endpoint() {
        return "127.0.0.1:" + port;
    }

    /** The keys of a storage block that lead here, without type and path, for use between braces. */
    public String yaml() {
        return "endpoint: \"%s\", use_ssl: false, key_id: %s, secret: \"%s\"".formatted(endpoint(), KEY_ID, SECRET);
    }

    /** For a plain DuckDB. */
    public String createSecret() {
        return "CREATE SECRET (TYPE s3, KEY_ID '%s', SECRET '%s', ENDPOINT '%s', URL_STYLE 'path', USE_SSL false)"
                .formatted(KEY_ID, SECRET.replace("'", "''"), endpoint());
    }

    public String freshBucket() {
        String name = Scratch.name("bucket").replace('_', '-');
        Unchecked.run(() -> Files.createDirectory(folder(name)));
        return name;
    }

    /** Where the bucket's objects are, as plain files that a test may read and remove. Only {@link #put} adds one. */
    public Path folder(String bucket) {
        return root.resolve(bucket);
    }

    public void put(String bucket, String key, Path file) {
        Unchecked.run(() -> {
            String path = new URI(null, null, "/" + bucket + "/" + key, null).toASCIIString();
            String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC));
            Mac mac = Mac.getInstance("HmacSHA1");
            mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA1"));
            byte[] signature = mac.doFinal(("PUT\n\n\n" + date + "\n" + path).getBytes(UTF_8));
            Servers.send(HttpRequest.newBuilder(URI.create("http://" + endpoint() + path))
                    .header("Date", date)
                    .header(
                            "Authorization",
                            "AWS " + KEY_ID + ":" + Base64.getEncoder().encodeToString(signature))
                    .PUT(HttpRequest.BodyPublishers.ofFile(file)));
        });
    }

    public List<String> keys(String bucket) {
        return Unchecked.get(() -> {
            try (Stream<Path> files = Files.walk(folder(bucket))) {
                return files.filter(Files::isRegularFile)
                        .map(file -> folder(bucket).relativize(file).toString())
                        .sorted()
                        .toList();
            }
        });
    }

    private int container() {
        return Servers.inContainer(new GenericContainer<>("andrewgaul/s3proxy:" + VERSION)
                .withEnv("S3PROXY_IDENTITY", KEY_ID)
                .withEnv("S3PROXY_CREDENTIAL", SECRET)
                .withEnv("JCLOUDS_PROVIDER", "filesystem-nio2")
                .withFileSystemBind(root.toString(), "/data", BindMode.READ_WRITE)
                .withExposedPorts(80));
    }

    private int installed() {
        Path home = Servers.cached(
                "s3proxy-" + VERSION,
                folder -> Command.of("mvn", "-B", "-q", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy")
                        .arguments("-Dartifact=org.gaul:s3proxy:%s:jar:jar-with-dependencies".formatted(VERSION))
                        .arguments("-DoutputDirectory=" + folder)
                        .timeout(Duration.ofMinutes(10))
                        .run()
                        .succeeded());
        int free = Scratch.port();
        Path properties = Scratch.file("s3proxy.properties", """
                s3proxy.endpoint=http://127.0.0.1:%d
                s3proxy.authorization=aws-v2-or-v4
                s3proxy.identity=%s
                s3proxy.credential=%s
                s3proxy.ignore-unknown-headers=true
                jclouds.provider=filesystem-nio2
                jclouds.identity=unused
                jclouds.credential=unused
                jclouds.filesystem.basedir=%s
                """.formatted(free, KEY_ID, SECRET, root));
        Path jar = home.resolve("s3proxy-%s-jar-with-dependencies.jar".formatted(VERSION));
        Servers.installed(
                Command.of(System.getProperty("java.home") + "/bin/java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                        .arguments("-jar", jar.toString(), "--properties", properties.toString()),
                free);
        return free;
    }
}
