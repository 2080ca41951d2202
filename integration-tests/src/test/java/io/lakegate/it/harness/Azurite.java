package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.testcontainers.containers.GenericContainer;

/** The run's emulator of Azure's blob service. */
public final class Azurite {
    public static final String ACCOUNT = "devstoreaccount1";

    /** The emulator's published key. */
    public static final String KEY =
            "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";

    private static final String VERSION = "3.35.0";
    private static final String FLAGS = "--disableTelemetry --skipApiVersionCheck --inMemoryPersistence --silent";
    private static Azurite shared;

    private final int port = Servers.dockerAnswers() ? container() : installed();

    private Azurite() {}

    public static synchronized Azurite shared() {
        if (shared == null) {
            shared = new Azurite();
        }
        return shared;
    }

    public String endpoint() {
        return "http://127.0.0.1:%d/%s".formatted(port, ACCOUNT);
    }

    public String connectionString() {
        return "DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s;"
                .formatted(ACCOUNT, KEY, endpoint());
    }

    /** The connection string of a login that may read and list, and no more. */
    public String readOnlyConnectionString() {
        return "BlobEndpoint=%s;SharedAccessSignature=%s".formatted(endpoint(), signature("rl"));
    }

    public String freshContainer() {
        String name = Scratch.name("container").replace('_', '-');
        Servers.send(request(name + "?restype=container&").PUT(HttpRequest.BodyPublishers.noBody()));
        return name;
    }

    public void put(String container, String key, Path file) {
        Servers.send(request(container + "/" + key + "?")
                .header("x-ms-blob-type", "BlockBlob")
                .PUT(Unchecked.get(() -> HttpRequest.BodyPublishers.ofFile(file))));
    }

    public List<String> keys(String container) {
        return Pattern.compile("<Name>(.*?)</Name>")
                .matcher(Servers.send(request(container + "?restype=container&comp=list&")))
                .results()
                .map(name -> name.group(1))
                .toList();
    }

    private HttpRequest.Builder request(String target) {
        return HttpRequest.newBuilder(URI.create(endpoint() + "/" + target + signature("rwdlac")));
    }

    /** An account SAS. */
    private static String signature(String permissions) {
        String signed = ACCOUNT + "\n" + permissions + "\nb\nsco\n\n2099-01-01T00:00:00Z\n\n\n2019-12-12\n";
        byte[] digest = Unchecked.get(() -> {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(Base64.getDecoder().decode(KEY), "HmacSHA256"));
            return mac.doFinal(signed.getBytes(UTF_8));
        });
        return "sv=2019-12-12&ss=b&srt=sco&sp=%s&se=2099-01-01T00:00:00Z&sig=%s"
                .formatted(permissions, URLEncoder.encode(Base64.getEncoder().encodeToString(digest), UTF_8));
    }

    private static int container() {
        return Servers.inContainer(new GenericContainer<>("mcr.microsoft.com/azure-storage/azurite:" + VERSION)
                .withCommand("azurite-blob --blobHost 0.0.0.0 " + FLAGS)
                .withExposedPorts(10_000));
    }

    private static int installed() {
        Path home = Servers.cached(
                "azurite-" + VERSION,
                folder -> Command.of("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts")
                        .arguments("--prefix", folder.toString(), "azurite@" + VERSION)
                        .timeout(Duration.ofMinutes(10))
                        .run()
                        .succeeded());
        int free = Scratch.port();
        Servers.installed(
                Command.of(home.resolve("node_modules/.bin/azurite-blob").toString())
                        .arguments("--blobHost", "127.0.0.1", "--blobPort", "" + free)
                        .arguments(FLAGS.split(" ")),
                free);
        return free;
    }
}
