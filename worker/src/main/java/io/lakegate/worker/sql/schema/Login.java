package io.lakegate.worker.sql.schema;

import io.lakegate.config.Role;
import io.lakegate.worker.sql.declared.Access;
import java.util.List;
import java.util.Map;

/**
 * Who has opened a session.
 *
 * @param account the id of its role, if SQL has made the user. Otherwise empty
 * @param groups the roles that single sign-on makes it a member of
 * @param configured the tenant's users in the configuration
 */
public record Login(String user, Role level, String account, List<String> groups, Map<String, Role> configured) {
    /** A name's role in the tenant. All that SQL makes are members. */
    public Role levelOf(String role) {
        if (role.equals(user)) {
            return level;
        }
        return role.equals(Access.DATABASE_OWNER) ? Role.WRITE : configured.getOrDefault(role, Role.MEMBER);
    }
}
