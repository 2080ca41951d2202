package io.lakegate.worker.sql.declared;

import java.util.List;

/**
 * Makes a view with no rows an enum type or a domain. A domain's base type, default and checks are those of that view's
 * one column, {@link #VALUE}.
 *
 * @param oid chosen once, so that columns need not follow the type when it changes. The next is its array's
 * @param labels an enum's, in their order
 */
public record UserType(long oid, boolean domain, List<String> labels) {
    public static final String VALUE = "value";

    public long arrayOid() {
        return oid + 1;
    }

    public UserType withLabels(List<String> changed) {
        return new UserType(oid, domain, List.copyOf(changed));
    }
}
