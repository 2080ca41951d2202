package io.lakegate.worker.sql.declared;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's policies, and whether they are in force. */
public record RowSecurity(boolean enabled, boolean forced, List<Policy> policies) {
    public static final RowSecurity NONE = new RowSecurity(false, false, List.of());

    /**
     * @param command SELECT, INSERT, UPDATE or DELETE, or null for all of them
     * @param roles their names, or {@link Acl#PUBLIC}
     */
    public record Policy(
            long oid,
            String name,
            @Nullable Privilege command,
            boolean permissive,
            List<String> roles,
            @Nullable Condition using,
            @Nullable Condition check) {
        public Stream<Condition> conditions() {
            return Stream.of(using, check).flatMap(Stream::ofNullable);
        }

        public Policy changing(UnaryOperator<Condition> change) {
            return with(
                    name,
                    roles,
                    using == null ? null : change.apply(using),
                    check == null ? null : change.apply(check));
        }

        public Policy withRoles(List<String> others) {
            return with(name, others, using, check);
        }

        public Policy with(
                String newName, List<String> newRoles, @Nullable Condition newUsing, @Nullable Condition newCheck) {
            return new Policy(oid, newName, command, permissive, newRoles, newUsing, newCheck);
        }
    }

    /**
     * @param text with no subquery, each column is bare and in quotes. Otherwise every name is qualified
     * @param columns those of its own table that it reads
     * @param uses the relations that its subqueries name
     */
    public record Condition(
            String text,
            Constraint.Shown shown,
            List<String> columns,
            boolean subqueries,
            List<Declarations.Name> uses) {}

    public RowSecurity with(List<Policy> changed) {
        return new RowSecurity(enabled, forced, changed);
    }

    public RowSecurity changing(UnaryOperator<Policy> change) {
        return with(policies.stream().map(change).toList());
    }
}
