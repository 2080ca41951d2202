package io.lakegate.worker.sql.declared;

import java.util.Locale;
import java.util.Set;

/** What privileges are granted on. Views and materialized views count as tables. */
public enum ObjectKind {
    TABLE("arwdDxt", ""),
    COLUMN("arwx", ""),
    SEQUENCE("rwU", ""),
    SCHEMA("UC", ""),
    DATABASE("CTc", "Tc"),
    FUNCTION("X", "X"),
    TYPE("U", "U");

    private final String all;
    private final String ofPublic;

    ObjectKind(String all, String ofPublic) {
        this.all = all;
        this.ofPublic = ofPublic;
    }

    public Set<Privilege> privileges() {
        return Privilege.withLetters(all);
    }

    /** What holds for an object until something is granted or revoked. */
    public Acl initial(String owner) {
        return this == COLUMN
                ? Acl.EMPTY
                : Acl.EMPTY
                        .granting(Acl.PUBLIC, owner, Privilege.withLetters(ofPublic), false)
                        .granting(owner, owner, privileges(), false);
    }

    public String noun() {
        return name().toLowerCase(Locale.ROOT);
    }
}
