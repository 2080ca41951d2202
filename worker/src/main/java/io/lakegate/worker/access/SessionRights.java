package io.lakegate.worker.access;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Login;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The checks of privileges that belong to no statement's analysis: at login, of SET, and of what an error tells. */
public record SessionRights(Settings settings, Supplier<Rights> current) {
    /** Refuses a login that the lake does not allow, and gives the session its role's settings. */
    public void admit(Set<String> chosenByClient) {
        Rights rights = current.get();
        rights.requireValid();
        String user = rights.basis().login().user();
        if (!rights.of(user).has(rights.onDatabase(), Privilege.CONNECT)) {
            throw SqlState.INSUFFICIENT_PRIVILEGE
                    .error(
                            "permission denied for database \"%s\"",
                            rights.basis().database())
                    .withDetail("User does not have CONNECT privilege.");
        }
        guard(Settings.REPLICATION_ROLE, settings.get(Settings.REPLICATION_ROLE));
        Map<String, String> own = new HashMap<>(rights.roles().require(user).settings());
        own.keySet().removeIf(name -> chosenByClient.stream().anyMatch(name::equalsIgnoreCase));
        settings.startWith(own);
    }

    /** Refuses a parameter's value that the user may not set. */
    public void guard(String name, String value) {
        if (name.equals(Settings.REPLICATION_ROLE)
                && !value.equals("origin")
                && current.get().current().level() == Role.MEMBER) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied to set parameter \"%s\"", name);
        }
        boolean setsRole = name.equals(Settings.ROLE) && !value.equals("none");
        if (!setsRole && !name.equals(Settings.SESSION_USER)) {
            return;
        }
        Rights rights = current.get();
        Login login = rights.basis().login();
        if (rights.roles().find(value).isEmpty()) {
            throw SqlState.INVALID_PARAMETER_VALUE.error("role \"%s\" does not exist", value);
        }
        if (setsRole
                ? !rights.roles().isMember(settings.sessionUser(), value)
                : !value.equals(login.user()) && login.level() != Role.OWNER) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error(
                    "permission denied to set %s \"%s\"", setsRole ? "role" : "session authorization", value);
        }
    }

    /** The detail of a violated constraint quotes a row or a key, which only who may read all of the tables is told. */
    public static SqlException redacted(SqlException error, Supplier<Catalog> seen) {
        String code = error.state().code();
        if (!(code.startsWith("23") || code.startsWith("44"))
                || !error.fields().containsKey(SqlException.Field.DETAIL)) {
            return error;
        }
        Catalog catalog = seen.get();
        Rights rights = catalog.rights();
        Principal user = rights.current();
        if (!user.isRestricted()) {
            return error;
        }
        Map<SqlException.Field, String> fields = error.fields();
        List<Relation> tables = new ArrayList<>();
        catalog.relation(List.of(
                        fields.getOrDefault(SqlException.Field.SCHEMA, ""),
                        fields.getOrDefault(SqlException.Field.TABLE, "")))
                .ifPresent(table -> {
                    tables.add(table);
                    // The key is a child's own, unless a parent has lost it.
                    if (String.valueOf(error.getMessage()).startsWith("insert or update")) {
                        return;
                    }
                    TableRules.foreignKeys(table, catalog.constraints()).stream()
                            .map(TableRule.ForeignKeyEnd::key)
                            .filter(key -> key.constraint().name().equals(fields.get(SqlException.Field.CONSTRAINT)))
                            .forEach(key -> tables.add(key.parent()));
                });
        boolean isOpen = !tables.isEmpty()
                && tables.stream()
                        .map(rights::on)
                        .allMatch(table -> user.has(table, Privilege.SELECT) && !user.obeysPolicies(table));
        return isOpen ? error : error.without(SqlException.Field.DETAIL);
    }
}
