package io.lakegate.it.clients;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.PgBouncer;
import io.lakegate.it.harness.Postgres;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** PostgreSQL's own programs, and those that are used like them. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class LibpqJob {
    @Test
    void pgDumpMovesADatabaseInAndOut() {
        Trial.of("pg_dump, pg_restore", Shop.version("pg_dump")).run(server -> {
            String other = Postgres.shared().freshDatabase().connectionString();
            return Shop.transcript(server, script("dump.sh").env("OTHER", other));
        });
    }

    @Test
    void pgbenchRuns() {
        Trial.of("pgbench", Shop.version("pgbench")).run(server -> Shop.transcript(server, script("pgbench.sh")));
    }

    @Test
    void pgbenchRunsThroughPgBouncer() {
        Trial.of("PgBouncer, with pgbench", PgBouncer.version()).run(server -> {
            Endpoint sessions = PgBouncer.inFrontOf(server, "session");
            Endpoint transactions = PgBouncer.inFrontOf(server, "transaction");
            return Shop.transcript(sessions, script("pgbench.sh", "session pooling", "simple prepared"))
                    + Shop.transcript(transactions, script("pgbench.sh", "transaction pooling", "simple extended"));
        });
    }

    @Test
    void postgresFdwReadsAndWrites() {
        Trial.of("postgres_fdw", Shop.version("psql")).run(server -> {
            Shop.loadInto(server);
            return Shop.transcript(
                    Postgres.shared().freshDatabase(),
                    Shop.psql(
                            "fdw.sql",
                            "--set=host=" + server.host(),
                            "--set=port=" + server.port(),
                            "--set=database=" + server.database(),
                            "--set=user=" + server.user(),
                            "--set=password=" + server.password()));
        });
    }

    @Test
    void pgcliAndPsqlWorkOnATerminal() {
        Trial.of("pgcli, and psql on a terminal", Tools.pinned("pgcli", "pgcli"))
                .run(server -> python(server, "pgcli"));
    }

    @Test
    void psqlOdbcBrowsesAndWrites() {
        String version = Command.of(
                        "dpkg-query", "--show", "--showformat=${source:Upstream-Version}", "odbc-postgresql")
                .run()
                .succeeded()
                .out();
        Trial.of("psqlODBC", version).run(server -> python(server, "odbc"));
    }

    private static String python(Endpoint server, String folder) {
        return Shop.transcript(
                Shop.loadInto(server),
                Command.of(
                        Tools.python(folder).resolve("python").toString(),
                        Tools.SCRIPTS.resolve(folder).resolve("job.py").toString()));
    }

    private static Command script(String name, String... arguments) {
        return Command.of("bash", Shop.SCRIPTS.resolve(name).toString()).arguments(arguments);
    }
}
