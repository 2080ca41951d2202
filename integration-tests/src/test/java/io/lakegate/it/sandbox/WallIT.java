package io.lakegate.it.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.config.Installation;
import io.lakegate.config.sandbox.Landlock;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Scratch;
import io.lakegate.protocol.link.LinkKey;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Once with all that this kernel offers, and once as on Linux 6.7. Each part is expected where the ABI has it. */
@ParameterizedClass
@ValueSource(ints = {Integer.MAX_VALUE, Landlock.TCP_ABI})
class WallIT {
    private static ServerSocket probes;
    private static Gateway gateway;
    private static Socket walled;
    private static Socket open;
    private static long otherWorker;

    private final int abi;

    WallIT(int highestAbi) {
        abi = Math.min(highestAbi, Landlock.ofThisKernel().abi());
    }

    @BeforeParameterizedClassInvocation
    static void start(int highestAbi) throws IOException {
        probes = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        probes.setSoTimeout(1);
        Path agent = agent();
        gateway = Gateway.configured("""
                        users: {u: {password: p, tenants: {walled: owner, open: owner}}}
                        tenants:
                          walled:
                            files: [{path: imports}, {path: exports, writable: true}]
                            sandbox: {read: ["%s"], ports: [%d]}
                          open:
                            catalog: {path: open.ducklake}
                            sandbox: {enabled: false}
                          wide: {catalog: {path: wide.ducklake}}
                        """.formatted(agent, probes.getLocalPort()))
                .env("A_SECRET", "of the gateway")
                .env(
                        "LAKEGATE_WORKER_JAVA_OPTIONS",
                        "-XX:TieredStopAtLevel=1 -Dlakegate.landlock.abi=%d -javaagent:%s=%d"
                                .formatted(highestAbi, agent, probes.getLocalPort()))
                .start();
        walled = probeIn("walled");
        open = probeIn("open");
        otherWorker = Long.parseLong(ask(open, "pid", ""));
    }

    @AfterParameterizedClassInvocation
    static void stop() throws IOException {
        gateway.close();
        walled.close();
        open.close();
        probes.close();
    }

    private static Path agent() throws IOException {
        Path jar = Scratch.directory().resolve("probe.jar");
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", Probe.class.getName());
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
                InputStream code = Probe.class.getResourceAsStream("Probe.class")) {
            out.putNextEntry(new JarEntry(Probe.class.getName().replace('.', '/') + ".class"));
            code.transferTo(out);
        }
        return jar;
    }

    /** A worker that starts its JVM a second time connects twice, and an installer connects too. The last one lives. */
    private static Socket probeIn(String tenant) throws IOException {
        assertThat(gateway.endpoint(tenant, "u", "p").lines("SELECT 1")).containsExactly("1");
        Socket last = probes.accept();
        try {
            while (true) {
                Socket next = probes.accept();
                last.close();
                last = next;
            }
        } catch (SocketTimeoutException noMore) {
            last.setSoTimeout(60_000);
            return last;
        }
    }

    private static String ask(Socket probe, String action, Object target) throws IOException {
        probe.getOutputStream().write((action + " " + target + "\n").getBytes(UTF_8));
        return new BufferedReader(new InputStreamReader(probe.getInputStream(), UTF_8)).readLine();
    }

    private void assertAllowed(String action, Object target) throws IOException {
        assertThat(ask(walled, action, target)).as("%s %s", action, target).isEqualTo("done");
    }

    /** The worker without a wall shows that nothing else is in the way. */
    private void assertDeniedFrom(int firstAbi, String action, Object target) throws IOException {
        assertThat(ask(walled, action, target))
                .as("%s %s", action, target)
                .isEqualTo(abi >= firstAbi ? "denied" : "done");
        assertThat(ask(open, action, target)).as("%s %s, open", action, target).isEqualTo("done");
    }

    private static Path inFolder(String name) {
        return gateway.directory().resolve(name);
    }

    private static List<Path> otherSockets() throws IOException {
        String control = Stream.of(ProcessHandle.of(otherWorker)
                        .orElseThrow()
                        .info()
                        .arguments()
                        .orElseThrow())
                .filter(argument -> argument.endsWith("control.socket"))
                .findFirst()
                .orElseThrow();
        return List.of(
                Path.of(control).resolveSibling("sessions.socket"),
                Path.of(control).resolveSibling("jobs.socket"),
                Path.of(Files.readString(inFolder("lakegate-data/gateway.address"))));
    }

    @Test
    void workerReachesItsOwnPlaces() throws IOException {
        assertAllowed("write", inFolder("lakegate-data/tenants/walled/ducklake/file"));
        assertAllowed("write", inFolder("exports/file"));
        assertAllowed("list", inFolder("imports"));
        assertAllowed("read", "/proc/self/status");
        assertAllowed("tcp", probes.getLocalPort());
        assertAllowed("udp", probes.getLocalPort());
    }

    @Test
    void filesOfTheGatewayAndOfOtherTenantsAreClosed() throws IOException {
        for (String file : List.of("lakegate.yaml", "lakegate-data/salt.key", "lakegate-data/gateway.key")) {
            assertDeniedFrom(1, "read", inFolder(file));
        }
        assertDeniedFrom(1, "read", inFolder("open.ducklake"));
        assertDeniedFrom(1, "list", inFolder("lakegate-data/tenants/open/ducklake"));
        assertDeniedFrom(1, "list", inFolder("lakegate-data/worker-scratch"));
        assertDeniedFrom(1, "read", inFolder("exports/../lakegate.yaml"));
        assertDeniedFrom(1, "read", Files.createSymbolicLink(inFolder("imports/link"), gateway.configFile()));
    }

    @Test
    void placesToReadAndTheSharedCodeCannotBeChanged() throws IOException {
        assertDeniedFrom(1, "write", inFolder("imports/file"));
        assertDeniedFrom(1, "write", Installation.extensionDirectory().resolve("probe-" + gateway.port()));
        assertThat(ask(walled, "link", inFolder("exports/link"))).isEqualTo(abi > 0 ? "denied" : "done");
    }

    @Test
    void otherPortsAreClosed() throws IOException {
        assertDeniedFrom(Landlock.TCP_ABI, "tcp", gateway.port());
        assertDeniedFrom(Landlock.TCP_ABI, "listen", Scratch.port());
        assertDeniedFrom(Landlock.UDP_ABI, "udp", gateway.port());
    }

    @Test
    void otherProcessesCanBeNeitherReadNorSignalled() throws IOException {
        for (long pid : List.of(gateway.process().pid(), otherWorker)) {
            assertDeniedFrom(1, "read", "/proc/" + pid + "/environ");
            assertDeniedFrom(1, "read", "/proc/" + pid + "/cmdline");
            assertDeniedFrom(Landlock.SIGNAL_ABI, "signal", pid);
        }
    }

    @Test
    void otherSocketsAreClosed() throws IOException {
        for (Path socket : otherSockets()) {
            assertDeniedFrom(Landlock.UNIX_SOCKET_ABI, "unix", socket);
        }
    }

    @Test
    void socketsHangUpOnAWrongKey() throws IOException {
        for (Path socket : otherSockets()) {
            try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
                LinkKey.random().showTo(channel);
                assertThat(channel.read(ByteBuffer.allocate(1)))
                        .as("%s", socket)
                        .isEqualTo(-1);
            }
        }
    }

    @Test
    void environmentHoldsNothingOfTheGateways() throws IOException {
        assertThat(Path.of("/proc", ask(walled, "pid", ""), "environ"))
                .content()
                .contains("TZ=UTC")
                .doesNotContain("A_SECRET");
    }

    @Test
    void startSaysWhereTheWallIsOffOrWeak() {
        List<String> lines = abi == 0
                ? List.of("The operating system's wall is off")
                : List.of(
                        "Workers run under Landlock",
                        "tenant open: the operating system's wall is off",
                        "tenant wide: its workers need " + gateway.directory());
        await().untilAsserted(() -> assertThat(gateway.log()).contains(lines).doesNotContain("tenant walled: its"));
    }
}
