import java.util.Map;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.database.postgresql.PostgreSQLConfigurationExtension;

/** Flyway takes a schema through the folder "migrations", and empties it again. */
final class FlywayMigrations {
    private static final DataSource POOL = Job.pool("");

    private FlywayMigrations() {}

    static void main() {
        Job.step("migrate", () -> {
            Job.show(flyway().target("3").load().migrate().migrationsExecuted);
            // With its default lock, Flyway's CREATE INDEX CONCURRENTLY waits for ever on PostgreSQL.
            FluentConfiguration rest = flyway();
            rest.getConfigurationExtension(PostgreSQLConfigurationExtension.class)
                    .setTransactionalLock(false);
            Job.show(rest.load().migrate().migrationsExecuted);
            Job.sql(
                    POOL,
                    "SELECT c.id, name, email, amount FROM app.customer c JOIN app.\"Order\" ON customer = c.id ORDER BY 1");
            Job.sql(POOL, "SELECT * FROM app.spending ORDER BY 1");
        });
        Job.step("a second run, validate and info", () -> {
            Flyway flyway = flyway().load();
            Job.show(flyway.migrate().migrationsExecuted, flyway.validateWithResult().validationSuccessful);
            for (MigrationInfo info : flyway.info().all()) {
                Job.show(
                        info.getVersion(),
                        info.getDescription(),
                        info.getState(),
                        info.getChecksum(),
                        info.getInstalledBy());
            }
        });
        Job.step("a failed migration and repair", () -> {
            Flyway flyway = flyway().locations("filesystem:migrations", "filesystem:broken")
                    .load();
            Job.refused(flyway::migrate);
            Job.show(flyway.repair().repairActions);
            relations("app");
        });
        Job.step("baseline", () -> {
            Job.sql(POOL, "CREATE TABLE public.legacy (id serial PRIMARY KEY); CREATE VIEW public.old AS TABLE legacy");
            Job.refused(() -> flyway().schemas("public").load().migrate());
            Job.show(flyway().schemas("public").load().baseline().baselineVersion);
        });
        Job.step("clean", () -> {
            for (String schema : new String[] {"app", "public"}) {
                flyway().schemas(schema).cleanDisabled(false).load().clean();
                relations(schema);
            }
        });
        Job.end();
    }

    private static FluentConfiguration flyway() {
        return Flyway.configure()
                .dataSource(POOL)
                .schemas("app")
                .locations("filesystem:migrations")
                .placeholders(Map.of("name_length", "40"));
    }

    private static void relations(String schema) throws Exception {
        Job.sql(
                POOL,
                "SELECT relname, relkind FROM pg_class WHERE relnamespace = to_regnamespace('%s') ORDER BY 1"
                        .formatted(schema));
    }
}
