package io.lakegate.worker.commit;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * The tables that a transaction has used, taken from the statements that DuckDB ran for it, whatever route they came by.
 * Few transactions are ever asked, so the texts are read only then, or once they have piled up.
 */
public final class ReadWriteSet {
    private static final int UNREAD_LIMIT = 1 << 20;

    private final String alias;

    /** Both give the number of the first statement that had the key. */
    private final Map<String, Long> unread = new LinkedHashMap<>();

    private final Map<TableUse, Long> uses = new HashMap<>();
    private long unreadLength;
    private long statements;

    public ReadWriteSet(String alias) {
        this.alias = alias;
    }

    public void add(String sql) {
        if (unread.putIfAbsent(sql, statements++) == null) {
            unreadLength += sql.length();
            if (unreadLength > UNREAD_LIMIT) {
                read();
            }
        }
    }

    public long mark() {
        return statements;
    }

    /** Forgets what was first used after the mark. */
    public void rewind(long mark) {
        if (statements > mark) {
            unread.values().removeIf(first -> first >= mark);
            uses.values().removeIf(first -> first >= mark);
            statements = mark;
        }
    }

    public void clear() {
        rewind(0);
        unreadLength = 0;
    }

    Set<TableUse> uses() {
        read();
        return Set.copyOf(uses.keySet());
    }

    String alias() {
        return alias;
    }

    private void read() {
        unread.forEach((sql, first) -> TableUse.in(sql, alias).forEach(use -> uses.putIfAbsent(use, first)));
        unread.clear();
        unreadLength = 0;
    }
}
