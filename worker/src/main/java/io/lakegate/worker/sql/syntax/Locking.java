package io.lakegate.worker.sql.syntax;

import java.util.List;

/**
 * FOR UPDATE, or a clause like it.
 *
 * @param tables those after OF. With none, it is for the whole FROM clause
 */
public record Locking(Strength strength, List<Expression.Name> tables, Waiting waiting) {
    public enum Strength {
        KEY_SHARE,
        SHARE,
        NO_KEY_UPDATE,
        UPDATE
    }

    public enum Waiting {
        WAIT,
        SKIP_LOCKED,
        NOWAIT
    }

    public String words() {
        return "FOR " + strength.name().replace('_', ' ');
    }
}
