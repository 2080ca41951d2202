package io.lakegate.gateway.cli;

import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.HeapGrowth;
import io.lakegate.config.Installation;
import io.lakegate.config.Secret;
import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import io.lakegate.gateway.Gateway;
import io.lakegate.gateway.operate.Caller;
import io.lakegate.gateway.secret.PrivateFiles;
import io.lakegate.gateway.startup.BackgroundWarmUp;
import io.lakegate.protocol.SqlException;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "serve",
        description = {
            "Runs the gateway in the foreground, until SIGTERM or Ctrl-C. SIGHUP reloads the configuration.",
            "Without --config there is one tenant and one user, both named lake. The password is LAKEGATE_PASSWORD, or"
                    + " else is generated and kept in the data folder."
        })
final class ServeCommand implements Callable<Integer> {
    private static final String PASSWORD_VARIABLE = "LAKEGATE_PASSWORD";
    private static final String PASSWORD_FILE = "password";

    @Option(names = "--config", paramLabel = "FILE", description = "The YAML configuration.")
    private @Nullable Path file;

    @Option(names = "--data-dir", paramLabel = "FOLDER", description = "Overrides data_dir (./lakegate-data).")
    private @Nullable Path dataDir;

    @Option(names = "--port", paramLabel = "N", description = "Overrides listen.port (5432). 0 takes any free port.")
    private @Nullable Integer port;

    @Option(names = "--admin-port", paramLabel = "N", description = "Overrides admin.port (8080).")
    private @Nullable Integer adminPort;

    @Option(
            names = "--demo",
            description =
                    "Fills the schema tpch with sample data and a few snapshots, once, and prints queries to try. Not with --config.")
    private boolean demo;

    @SuppressWarnings("NullAway.Init") // picocli sets it.
    @Spec
    private CommandSpec command;

    @Override
    public Integer call() throws IOException, InterruptedException {
        HeapGrowth.watch();
        if (demo && file != null) {
            throw new ParameterException(
                    command.commandLine(), "--demo fills the default tenant, so it cannot be used with --config");
        }
        Overrides overrides = new Overrides(dataDir, port, adminPort);
        Supplier<Config> source = () -> file == null
                ? ConfigLoader.withoutFile(overrides, ServeCommand::defaultPassword)
                : ConfigLoader.load(file, overrides);
        try (Gateway gateway = new Gateway(source)) {
            Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> LoggerFactory.getLogger(ServeCommand.class)
                    .error("The thread {} failed", thread.getName(), failure));
            HangUp.handle(() -> reload(gateway));
            Thread drain = new Thread(() -> drainAndExit(gateway), "drain");
            Runtime.getRuntime().addShutdownHook(drain);
            try {
                gateway.start(ports -> announce(gateway.config(), ports));
                BackgroundWarmUp.start();
                if (demo) {
                    fillDemo(gateway);
                }
                Thread.currentThread().join();
            } finally {
                Runtime.getRuntime().removeShutdownHook(drain);
            }
        }
        return 0;
    }

    /** Clients may be connected by now, so a failure does not stop the gateway. */
    private static void fillDemo(Gateway gateway) {
        try {
            Demo.fill(gateway.tenant(ConfigLoader.DEFAULT_NAME));
        } catch (SqlException | CompletionException e) {
            String reason = gateway.isReady() ? Faults.describe(e) : "the gateway is stopping";
            System.err.println(
                    "lakegate: the demo is unfinished, and the next serve --demo goes on with it: " + reason);
        }
    }

    private static void reload(Gateway gateway) {
        try {
            gateway.operations().reload(Caller.SIGNAL);
        } catch (SqlException e) {
            LoggerFactory.getLogger(ServeCommand.class).error("SIGHUP: {}", e.getMessage());
        }
    }

    private static void drainAndExit(Gateway gateway) {
        gateway.close();
        // Left alone, the JVM would exit with 128 plus the signal's number, which supervisors take for a failure.
        Runtime.getRuntime().halt(0);
    }

    private static Secret defaultPassword(Path dataDir) {
        String given = System.getenv(PASSWORD_VARIABLE);
        if (given != null && given.isEmpty()) {
            throw new ConfigException(PASSWORD_VARIABLE + " is empty. Set a password, or unset it to have one made.");
        }
        try {
            return new Secret(given == null ? PrivateFiles.keptSecret(dataDir.resolve(PASSWORD_FILE)) : given);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void announce(Config config, Gateway.BoundPorts ports) {
        String host = config.listen().host();
        System.out.printf(
                "Lakegate %s is listening on %s.%nThe status page is at http://%s/ and its token is %s%n",
                Installation.LAKEGATE_VERSION,
                NetUtil.toSocketAddressString(host, ports.clients()),
                NetUtil.toSocketAddressString(config.admin().host(), ports.admin()),
                config.admin().token() == null
                        ? "in " + config.dataDir().resolve(Gateway.TOKEN_FILE)
                        : "admin.token in " + file);
        if (file == null) {
            String password = System.getenv(PASSWORD_VARIABLE) == null
                    ? "$(cat " + quoted(config.dataDir().resolve(PASSWORD_FILE)) + ")"
                    : "$" + PASSWORD_VARIABLE;
            String name = ConfigLoader.DEFAULT_NAME;
            System.out.printf(
                    "Connect with:%n%n  PGPASSWORD=\"%s\" psql -h %s -p %d -U %s -d %s%n%n",
                    password, host, ports.clients(), name, name);
        }
    }

    private static String quoted(Path path) {
        return "'" + path.toString().replace("'", "'\\''") + "'";
    }
}
