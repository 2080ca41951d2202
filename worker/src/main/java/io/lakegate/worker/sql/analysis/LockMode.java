package io.lakegate.worker.sql.analysis;

/** PostgreSQL's modes of table locks. Its row locks and advisory locks conflict as some of these do, and so use them. */
public enum LockMode {
    ACCESS_SHARE(".......X"),
    ROW_SHARE("......XX"),
    ROW_EXCLUSIVE("....XXXX"),
    SHARE_UPDATE_EXCLUSIVE("...XXXXX"),
    SHARE("..XX.XXX"),
    SHARE_ROW_EXCLUSIVE("..XXXXXX"),
    EXCLUSIVE(".XXXXXXX"),
    ACCESS_EXCLUSIVE("XXXXXXXX");

    public static final LockMode FOR_KEY_SHARE = ACCESS_SHARE;
    public static final LockMode FOR_SHARE = ROW_SHARE;
    public static final LockMode FOR_NO_KEY_UPDATE = EXCLUSIVE;
    public static final LockMode FOR_UPDATE = ACCESS_EXCLUSIVE;

    /** Has an X in the place of each mode that this one conflicts with. */
    private final String conflicts;

    LockMode(String conflicts) {
        this.conflicts = conflicts;
    }

    @SuppressWarnings("EnumOrdinal") // The table is in the order of the constants.
    public boolean conflictsWith(LockMode other) {
        return conflicts.charAt(other.ordinal()) == 'X';
    }

    /** Whether it keeps out all that the other mode does. */
    public boolean covers(LockMode other) {
        for (int i = 0; i < conflicts.length(); i++) {
            if (other.conflicts.charAt(i) == 'X' && conflicts.charAt(i) != 'X') {
                return false;
            }
        }
        return true;
    }
}
