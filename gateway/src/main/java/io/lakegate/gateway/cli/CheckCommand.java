package io.lakegate.gateway.cli;

import io.lakegate.config.Catalog;
import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Oidc;
import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import io.lakegate.gateway.check.ControlCheck;
import io.lakegate.gateway.check.Fault;
import io.lakegate.gateway.check.TenantCheck;
import io.lakegate.gateway.login.Logins;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.Tenants;
import io.lakegate.protocol.SqlException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description = "Validates a configuration file, then tries each tenant's catalog and storage, the control"
                + " database and single sign-on. Exits with 1 on any fault.")
final class CheckCommand implements Callable<Integer> {
    @SuppressWarnings("NullAway.Init") // picocli sets a required option.
    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The YAML configuration.")
    private Path file;

    @Option(names = "--data-dir", paramLabel = "FOLDER", description = "Overrides data_dir, as it does for serve.")
    private @Nullable Path dataDir;

    @Override
    public Integer call() throws IOException {
        Config config = ConfigLoader.load(file, new Overrides(dataDir, null, null));
        Logins.check(config);
        Transport transport = Transport.best();
        Tenants tenants = new Tenants(config, transport.newEventLoopGroup(1), new SimpleMeterRegistry());
        // Most of the time goes in waiting for servers, but each tenant may also start a worker.
        try (ExecutorService threads =
                Executors.newFixedThreadPool(Math.max(4, Runtime.getRuntime().availableProcessors()))) {
            List<Supplier<Verdict>> checks = new ArrayList<>();
            tenants.all().forEach(tenant -> checks.add(() -> verdict(tenant)));
            if (!(config.control() instanceof Catalog.File kept && Files.notExists(kept.path()))) {
                checks.add(() -> verdict("control", () -> ControlCheck.describe(config.control())));
            }
            Oidc oidc = config.oidc();
            if (oidc != null) {
                checks.add(() ->
                        verdict("auth.oidc", () -> "keys of %s: %d".formatted(oidc.issuer(), Logins.checkKeys(oidc))));
            }
            List<CompletableFuture<Verdict>> verdicts = checks.stream()
                    .map(check -> CompletableFuture.supplyAsync(check, threads))
                    .toList();
            boolean sound = true;
            for (CompletableFuture<Verdict> pending : verdicts) {
                Verdict verdict = pending.join();
                System.out.println(verdict.subject() + (verdict.sound() ? ": ok, " : ": FAILED, ") + verdict.text());
                sound &= verdict.sound();
            }
            return sound ? 0 : 1;
        } finally {
            tenants.close();
        }
    }

    private record Verdict(String subject, boolean sound, String text) {}

    private static Verdict verdict(String subject, Supplier<String> check) {
        try {
            return new Verdict(subject, true, check.get());
        } catch (ConfigException e) {
            return new Verdict(subject, false, String.valueOf(e.getMessage()).replaceAll("\\s*\\R\\s*", " "));
        }
    }

    private static Verdict verdict(Tenant tenant) {
        String section = "tenants." + tenant.name() + ".";
        try {
            List<Fault> faults = TenantCheck.faults(tenant.config());
            if (faults.isEmpty()) {
                return new Verdict(tenant.name(), true, tenant.check().join());
            }
            String text = faults.stream()
                    .map(fault -> section + fault.key() + ": " + fault.reason())
                    .collect(Collectors.joining(" | "));
            return new Verdict(tenant.name(), false, text.replaceAll("\\s*\\R\\s*", " "));
        } catch (CompletionException | SqlException | IOException | InterruptedException e) {
            String text = Faults.describe(e);
            boolean hasMoved = text.contains("does not match existing data path");
            return new Verdict(tenant.name(), false, (hasMoved ? section + "storage.path: " : "") + text);
        }
    }
}
