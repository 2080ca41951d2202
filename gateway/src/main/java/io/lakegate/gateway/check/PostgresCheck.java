package io.lakegate.gateway.check;

import io.lakegate.config.Catalog;
import io.lakegate.gateway.migration.PostgresCatalog;
import java.net.ConnectException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;

/** Tries the login to a PostgreSQL catalog, and asks what it may do there. */
final class PostgresCheck {
    /** A lake needs to create tables for as long as it lives: they hold its inlined rows. */
    private static final String OBSTACLES = """
            SELECT current_setting('transaction_read_only')::boolean,
                   coalesce((SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = wanted),
                            has_database_privilege(current_database(), 'CREATE')),
                   (SELECT min(relname::text) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                    WHERE nspname = wanted AND relkind = 'r' AND starts_with(relname, 'ducklake_')
                      AND NOT (has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
                               AND (NOT writes OR has_table_privilege(c.oid, 'INSERT')
                                    AND has_table_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE'))))
            FROM (SELECT ?::text AS wanted, ?::boolean AS writes) given""";

    private PostgresCheck() {}

    static Optional<Fault> fault(Catalog.Postgres server, String section, boolean writes) {
        try (PostgresCatalog catalog = PostgresCatalog.connect(server)) {
            return accessFault(catalog.connection(), server, section, writes);
        } catch (SQLException e) {
            Fault fault = loginFault(server, e);
            String key = server.secret().stored() == null ? fault.key() : "secret_name";
            return Optional.of(new Fault(section + "." + key, fault.reason()));
        }
    }

    private static Optional<Fault> accessFault(
            Connection connection, Catalog.Postgres server, String section, boolean writes) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(OBSTACLES)) {
            query.setString(1, server.schema());
            query.setBoolean(2, writes);
            try (ResultSet row = query.executeQuery()) {
                row.next();
                String user = "no %s access: the user \"%s\"".formatted(writes ? "write" : "read", server.user());
                if (writes && row.getBoolean(1)) {
                    return Optional.of(new Fault(section + ".host", "no write access: the server is read-only"));
                }
                if (row.getString(3) != null) {
                    return Optional.of(new Fault(section + ".user", user + " lacks privileges on " + row.getString(3)));
                }
                return writes && !row.getBoolean(2)
                        ? Optional.of(new Fault(
                                section + ".user",
                                "%s may not create tables in the schema \"%s\"".formatted(user, server.schema())))
                        : Optional.empty();
            }
        }
    }

    private static Fault loginFault(Catalog.Postgres server, SQLException e) {
        String said = String.valueOf(e.getMessage());
        String address = server.host() + ":" + server.port();
        return switch (Objects.requireNonNullElse(e.getSQLState(), "")) {
            case "28P01" -> new Fault("password", "bad login, with this password or this user: " + said);
            case "28000", "42501" -> new Fault("user", "bad login: " + said);
            case "3D000" -> new Fault("database", said + "; create it first");
            case String _ when said.contains("SSL") -> new Fault("sslmode", said);
            // PgBouncer gives every refusal the code of a protocol violation.
            case String _ when said.contains("no such database") -> new Fault("database", said);
            case String _ when said.contains("authentication") -> new Fault("password", "bad login: " + said);
            case String _
            when e.getCause() instanceof ConnectException ->
                new Fault(
                        "host", "%s is unreachable: it refuses the connection; check the port too".formatted(address));
            case String _ ->
                new Fault(
                        "host", "%s is unreachable: %s".formatted(address, e.getCause() == null ? said : e.getCause()));
        };
    }
}
