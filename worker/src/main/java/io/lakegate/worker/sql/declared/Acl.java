package io.lakegate.worker.sql.declared;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Who has been granted what on one object, in the order of the first grants. Roles are known by their names. */
public record Acl(List<Item> items) {
    public static final String PUBLIC = "";
    public static final Acl EMPTY = new Acl(List.of());

    /** @param options those of the privileges that the grantee may pass on */
    public record Item(String grantee, String grantor, Set<Privilege> privileges, Set<Privilege> options) {
        public Item {
            privileges = Privilege.ordered(privileges.stream());
            options = Privilege.ordered(options.stream());
        }

        private boolean joins(String to, String by) {
            return grantee.equals(to) && grantor.equals(by);
        }

        /** As an {@code aclitem}. */
        public String text() {
            StringBuilder letters = new StringBuilder();
            privileges.forEach(each -> letters.append(each.letter()).append(options.contains(each) ? "*" : ""));
            return spelled(grantee) + "=" + letters + "/" + spelled(grantor);
        }

        private static String spelled(String role) {
            return role.matches("\\w*") ? role : Sql.name(role).text();
        }
    }

    public Acl granting(String grantee, String grantor, Set<Privilege> privileges, boolean withOption) {
        return adding(new Item(grantee, grantor, privileges, withOption ? privileges : Set.of()));
    }

    public Acl adding(Item added) {
        if (added.privileges().isEmpty()) {
            return this;
        }
        if (items.stream().noneMatch(item -> item.joins(added.grantee(), added.grantor()))) {
            return new Acl(Stream.concat(items.stream(), Stream.of(added)).toList());
        }
        return changing(
                added.grantee(),
                added.grantor(),
                item -> new Item(
                        item.grantee(),
                        item.grantor(),
                        union(item.privileges(), added.privileges()),
                        union(item.options(), added.options())));
    }

    /** What the grantee has passed on stays. */
    public Acl revoking(String grantee, String grantor, Set<Privilege> privileges, boolean onlyOption) {
        return changing(
                grantee,
                grantor,
                item -> new Item(
                        grantee,
                        grantor,
                        onlyOption ? item.privileges() : without(item.privileges(), privileges),
                        without(item.options(), privileges)));
    }

    private Acl changing(String grantee, String grantor, UnaryOperator<Item> change) {
        return new Acl(items.stream()
                .map(item -> item.joins(grantee, grantor) ? change.apply(item) : item)
                .filter(item -> !item.privileges().isEmpty())
                .toList());
    }

    /** With one role in the place of another, as grantee and as grantor. */
    public Acl replacing(String from, String to) {
        UnaryOperator<String> role = name -> name.equals(from) ? to : name;
        Acl replaced = EMPTY;
        for (Item item : items) {
            replaced = replaced.adding(new Item(
                    role.apply(item.grantee()), role.apply(item.grantor()), item.privileges(), item.options()));
        }
        return replaced;
    }

    /** Whether one of these roles, or everybody, has the privilege. */
    public boolean gives(Set<String> roles, Privilege privilege) {
        for (Item item : items) {
            if (item.privileges().contains(privilege)
                    && (item.grantee().equals(PUBLIC) || roles.contains(item.grantee()))) {
                return true;
            }
        }
        return false;
    }

    /** What these roles may pass on. */
    public Set<Privilege> options(Set<String> roles) {
        return Privilege.ordered(
                items.stream().filter(item -> roles.contains(item.grantee())).flatMap(item -> item.options().stream()));
    }

    public Stream<String> roles() {
        return items.stream().flatMap(item -> Stream.of(item.grantee(), item.grantor()));
    }

    public static Set<Privilege> union(Set<Privilege> some, Set<Privilege> others) {
        return Privilege.ordered(Stream.concat(some.stream(), others.stream()));
    }

    public static Set<Privilege> without(Set<Privilege> some, Set<Privilege> others) {
        return Privilege.ordered(some.stream().filter(each -> !others.contains(each)));
    }
}
