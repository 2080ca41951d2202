package io.lakegate.it.clients;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Servers;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Programs that Java runs from their source, with jars from the cache, which so stay off this module's class path. */
class JvmJob {
    private static final Path FOLDER = Tools.SCRIPTS.resolve("jvm");
    private static final String POM = Tools.read(FOLDER.resolve("pom.xml"));

    @Test
    void pgjdbcWorksThroughAPool() {
        Trial.of("pgjdbc with HikariCP", pinned("pgjdbc") + ", " + pinned("hikari"))
                .run(server -> run("PooledJdbc", server));
    }

    @Test
    void hibernateCreatesValidatesAndUsesASchema() {
        Trial.of("Hibernate", pinned("hibernate")).run(server -> run("HibernateShop", server));
    }

    @Test
    void flywayMigratesAndCleans() {
        Trial.of("Flyway", pinned("flyway")).run(server -> run("FlywayMigrations", server));
    }

    private static String pinned(String property) {
        return POM.split("</?" + property + ">", -1)[1];
    }

    private static String run(String program, Endpoint server) {
        Path jars = Servers.cached(
                "jvm-%08x".formatted(POM.hashCode()),
                home -> Command.of(
                                "mvn",
                                "-B",
                                "-q",
                                "--file",
                                FOLDER.resolve("pom.xml").toString())
                        .arguments("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies")
                        .arguments("-DoutputDirectory=" + home)
                        .timeout(Tools.TIME_TO_INSTALL)
                        .run()
                        .succeeded());
        return Command.of(System.getProperty("java.home") + "/bin/java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                .arguments("--class-path", jars + "/*", program + ".java")
                .in(FOLDER)
                .env(server.environment())
                .env("REDGATE_DISABLE_TELEMETRY", "true")
                .timeout(Duration.ofMinutes(5))
                .run()
                .succeeded()
                .out();
    }
}
