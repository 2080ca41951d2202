package io.lakegate.it.harness;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * A way into a database, Lakegate's or PostgreSQL's, and the clients that take it.
 *
 * @param schema the search path to ask for at login, or empty for the server's own
 */
public record Endpoint(String host, int port, String database, String user, String password, String schema) {
    public Endpoint(String host, int port, String database, String user, String password) {
        this(host, port, database, user, password, "");
    }

    public Endpoint withDatabase(String name) {
        return new Endpoint(host, port, name, user, password);
    }

    public Endpoint withLogin(String name, String secret) {
        return new Endpoint(host, port, database, name, secret, schema);
    }

    /** Creates a schema, and returns a way in that has it as the search path. */
    public Endpoint freshSchema() {
        String name = Scratch.name("test");
        execute("CREATE SCHEMA " + name);
        return new Endpoint(host, port, database, user, password, name);
    }

    /** Runs each statement in a new session. Any error fails the test. */
    public void execute(String... statements) {
        try (WireClient client = wire()) {
            for (String statement : statements) {
                client.query(statement).succeeded();
            }
        }
    }

    /** A query's rows from a new session, as {@link Reply#lines} gives them. */
    public List<String> lines(String query) {
        try (WireClient client = wire()) {
            return client.query(query).lines();
        }
    }

    /** A raw client, logged in without TLS. */
    public WireClient wire() {
        return wire(Map.of());
    }

    /** The same, with further startup parameters. */
    public WireClient wire(Map<String, String> parameters) {
        WireClient client = WireClient.open(this);
        client.login(parameters).succeeded();
        return client;
    }

    public Connection jdbc() throws SQLException {
        return jdbc(Map.of());
    }

    /** A pgjdbc connection with the driver's defaults but for these properties and a bound on every wait. */
    public Connection jdbc(Map<String, String> settings) throws SQLException {
        var properties = new Properties();
        properties.putAll(Map.of("user", user, "password", password, "socketTimeout", "120", "connectTimeout", "60"));
        properties.put("sslResponseTimeout", "60000");
        if (!schema.isEmpty()) {
            properties.put("currentSchema", schema);
        }
        properties.putAll(settings);
        return DriverManager.getConnection("jdbc:postgresql://%s:%d/%s".formatted(host, port, database), properties);
    }

    /** Runs psql with a {@code -c} for each command. It prints bare rows, {@code a|b}, and stops at an error. */
    public Output psql(String... commands) {
        Command psql = psqlCommand("--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1");
        for (String command : commands) {
            psql.arguments("--command", command);
        }
        return psql.run();
    }

    /** psql with just these arguments, for a test that gives it input or variables such as PGSSLMODE. */
    public Command psqlCommand(String... arguments) {
        return Command.of("psql", "--no-psqlrc", "--no-password")
                .arguments(arguments)
                .env(environment());
    }

    /** The variables that lead any libpq client here. */
    public Map<String, String> environment() {
        var variables = new HashMap<>(Map.of(
                "PGHOST", host, "PGPORT", "" + port, "PGDATABASE", database, "PGUSER", user, "PGPASSWORD", password));
        if (!schema.isEmpty()) {
            variables.put("PGOPTIONS", "-c search_path=" + schema);
        }
        return variables;
    }

    /** The same as libpq's connection string. */
    public String connectionString() {
        return "host=%s port=%d dbname=%s user=%s password=%s".formatted(host, port, database, user, password);
    }

    /** This database as the value of a tenant's {@code catalog} key. */
    public String catalogYaml() {
        return "{type: postgres, host: \"%s\", port: %d, database: \"%s\", user: \"%s\", password: \"%s\"}"
                .formatted(host, port, database, user, password);
    }

    @Override
    public String toString() {
        return "%s@%s:%d/%s".formatted(user, host, port, database);
    }
}
