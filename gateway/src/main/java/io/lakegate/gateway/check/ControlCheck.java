package io.lakegate.gateway.check;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.gateway.control.ControlDatabase;
import io.lakegate.gateway.control.LoginTable;
import java.sql.SQLException;
import java.util.Optional;

/** Tries the control database. */
public final class ControlCheck {
    private ControlCheck() {}

    /** Says what the control database holds, or throws a ConfigException. It creates nothing. */
    public static String describe(Catalog location) {
        Optional<Fault> fault = location instanceof Catalog.Postgres server
                ? PostgresCheck.fault(server, "control", true)
                : Optional.empty();
        if (fault.isPresent()) {
            throw new ConfigException(fault.get().key() + ": " + fault.get().reason());
        }
        try (ControlDatabase database = new ControlDatabase(() -> location)) {
            return "%s, roles made by SQL: %d"
                    .formatted(
                            location.describe(),
                            new LoginTable(database).read(0).rows().size());
        } catch (SQLException e) {
            throw new ConfigException("cannot read the %s: %s".formatted(location.describe(), e.getMessage()));
        }
    }
}
