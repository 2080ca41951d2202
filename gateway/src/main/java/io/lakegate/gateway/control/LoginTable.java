package io.lakegate.gateway.control;

import io.lakegate.config.Secret;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The table of logins in the control database. Each call blocks. */
public record LoginTable(ControlDatabase database) {
    private static final String SUBJECT = "logins";
    private static final String COLUMNS = """
            tenant text NOT NULL, id text NOT NULL, name text NOT NULL, can_login boolean NOT NULL, valid_until text, \
            connection_limit integer NOT NULL, verifier text, PRIMARY KEY (tenant, id), UNIQUE (tenant, name)""";

    /** The rows are empty, too, if the revision is the one that the reader knew. */
    public record Reading(long revision, List<LoginRow> rows) {}

    public Reading read(long known) throws SQLException {
        List<LoginRow> rows = new ArrayList<>();
        long revision = database.read(SUBJECT, known, () -> {
            rows.clear();
            rows.addAll(database.query(
                    "SELECT tenant, id, name, can_login, valid_until, connection_limit, verifier FROM "
                            + database.table(SUBJECT) + " ORDER BY tenant",
                    LoginTable::row));
        });
        return new Reading(revision, rows);
    }

    private static LoginRow row(ResultSet row) throws SQLException {
        String validUntil = row.getString(5);
        String verifier = row.getString(7);
        return new LoginRow(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getBoolean(4),
                validUntil == null ? null : Instant.parse(validUntil),
                row.getInt(6),
                verifier == null ? null : new Secret(verifier));
    }

    /** Replaces the tenant's row of this id, and any other of this name. */
    public void put(LoginRow login, boolean keepsPassword) throws SQLException {
        database.write(SUBJECT, COLUMNS, () -> {
            String table = database.table(SUBJECT);
            database.update(
                    "DELETE FROM " + table + " WHERE tenant = ? AND name = ? AND id <> ?",
                    login.tenant(),
                    login.name(),
                    login.id());
            database.update(
                    "INSERT INTO " + table
                            + " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (tenant, id) DO UPDATE SET name = excluded.name,"
                            + " can_login = excluded.can_login, valid_until = excluded.valid_until, connection_limit = excluded.connection_limit"
                            + (keepsPassword ? "" : ", verifier = excluded.verifier"),
                    login.tenant(),
                    login.id(),
                    login.name(),
                    login.canLogin(),
                    Objects.toString(login.validUntil(), null),
                    login.connectionLimit(),
                    login.verifier() == null ? null : login.verifier().reveal());
        });
    }

    public void remove(String tenant, String id) throws SQLException {
        database.write(
                SUBJECT,
                COLUMNS,
                () -> database.update(
                        "DELETE FROM " + database.table(SUBJECT) + " WHERE tenant = ? AND id = ?", tenant, id));
    }
}
