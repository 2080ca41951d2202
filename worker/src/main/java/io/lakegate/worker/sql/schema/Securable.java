package io.lakegate.worker.sql.schema;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.ObjectKind;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An object that has an owner and privileges.
 *
 * @param noun as messages call its kind, such as "view"
 * @param record the name of the record that holds its {@link Access}
 * @param owner the recorded one, or who stands in for that
 * @param initial what holds until something is granted or revoked
 */
public record Securable(
        ObjectKind kind,
        String noun,
        String name,
        String record,
        Access access,
        String owner,
        Acl initial,
        @Nullable Relation relation) {
    public Acl grants() {
        return Objects.requireNonNullElse(access.grants(), initial);
    }

    public SqlException denied() {
        return SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied for %s %s", noun, name);
    }

    public SqlException notOwned() {
        return SqlState.INSUFFICIENT_PRIVILEGE.error("must be owner of %s %s", noun, name);
    }
}
