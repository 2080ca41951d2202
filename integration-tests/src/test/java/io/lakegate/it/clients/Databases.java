package io.lakegate.it.clients;

import static java.util.stream.Collectors.joining;

import io.lakegate.it.harness.Cleanup;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import java.util.List;
import java.util.stream.IntStream;

/** A new lake and a new PostgreSQL database, with the same name, user and password, so that what tools print agrees. */
record Databases(Endpoint lakegate, Endpoint postgres) {
    private static final List<String> NAMES =
            IntStream.rangeClosed(1, 64).mapToObj(number -> "job_" + number).toList();

    private static Gateway gateway;
    private static int used;

    static synchronized Databases fresh() {
        Endpoint server = Postgres.shared().endpoint();
        if (gateway == null) {
            gateway = Gateway.start("users: {%s: {password: \"%s\", tenants: {%s}}}\ntenants: {%s}"
                    .formatted(
                            server.user(),
                            server.password(),
                            eachName(": owner"),
                            eachName(": {workers: {idle_timeout: 1m}}")));
            Cleanup.atExit(gateway::close);
        }
        String name = NAMES.get(used++);
        server.execute("CREATE DATABASE " + name);
        return new Databases(gateway.endpoint(name, server.user(), server.password()), server.withDatabase(name));
    }

    /** The way in for a new user who may create schemas and tables, and has no other privilege. */
    static Endpoint member(Endpoint owner) {
        String name = owner.database() + "_member";
        owner.execute(
                "CREATE USER %s PASSWORD 'a member'".formatted(name),
                "GRANT CREATE ON DATABASE %s TO %s".formatted(owner.database(), name),
                "GRANT CREATE ON SCHEMA public TO " + name);
        return owner.withLogin(name, "a member");
    }

    private static String eachName(String value) {
        return NAMES.stream().map(name -> name + value).collect(joining(", "));
    }
}
