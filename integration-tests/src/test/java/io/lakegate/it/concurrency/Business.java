package io.lakegate.it.concurrency;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * The transactions of {@link InvariantsIT} and the rules that they keep. Each one also writes what it did into a
 * journal, from which every other table's contents follow.
 */
final class Business {
    private static final int ACCOUNTS = 200;
    private static final int BUSY_ACCOUNTS = 4;

    static final String[] TABLES = {
        "CREATE TABLE journal (token int, kind text, x int, y int, amount int)",
        "CREATE TABLE accounts (id int PRIMARY KEY, balance int)",
        "INSERT INTO accounts SELECT n, 100 FROM generate_series(0, %d) n".formatted(ACCOUNTS - 1),
        "CREATE TABLE jobs (id int PRIMARY KEY)",
        "CREATE TABLE parents (id int PRIMARY KEY)",
        "CREATE TABLE children (id int PRIMARY KEY, parent int REFERENCES parents ON DELETE CASCADE)",
        "CREATE TABLE toys (id int PRIMARY KEY, child int REFERENCES children ON DELETE CASCADE)"
    };

    /** Each row names a broken rule. It is one statement, so it must be empty at any moment. */
    static final String BREACHES = """
            WITH flows AS (SELECT x AS id, -amount AS amount FROM journal WHERE kind = 'transfer'
                           UNION ALL SELECT y, amount FROM journal WHERE kind = 'transfer'
                           UNION ALL SELECT n, 100 FROM generate_series(0, %d) n),
            live_parents AS (SELECT token FROM journal WHERE kind = 'parent'
                             EXCEPT SELECT x FROM journal WHERE kind = 'remove'),
            live_children AS (SELECT token FROM journal WHERE kind = 'child' AND x IN (SELECT token FROM live_parents)),
            counted AS (
                SELECT 'job is lost or ran twice' AS rule, token AS id, 1 AS n FROM journal WHERE kind = 'enqueue'
                UNION ALL SELECT 'job is lost or ran twice', x, -1 FROM journal WHERE kind = 'run'
                UNION ALL SELECT 'job is lost or ran twice', id, -1 FROM jobs
                UNION ALL SELECT 'parent is wrong', token, 1 FROM journal WHERE kind = 'parent'
                UNION ALL SELECT 'parent is wrong', x, -1 FROM journal WHERE kind = 'remove'
                UNION ALL SELECT 'parent is wrong', id, -1 FROM parents
                UNION ALL SELECT 'child is lost or an orphan', token, 1 FROM live_children
                UNION ALL SELECT 'child is lost or an orphan', id, -1 FROM children
                UNION ALL SELECT 'toy is lost or an orphan', token, 1 FROM journal
                          WHERE kind = 'toy' AND x IN (SELECT token FROM live_children)
                UNION ALL SELECT 'toy is lost or an orphan', id, -1 FROM toys
                UNION ALL SELECT 'balance is wrong', id, amount FROM flows
                UNION ALL SELECT 'balance is wrong', id, -balance FROM accounts)
            SELECT rule, id FROM counted GROUP BY rule, id HAVING sum(n) <> 0
            UNION ALL SELECT 'account is overdrawn or double', id FROM accounts GROUP BY id
                      HAVING min(balance) < 0 OR count(*) > 1
            UNION ALL SELECT 'commit is double', token FROM journal GROUP BY token HAVING count(*) > 1
            """.formatted(ACCOUNTS - 1);

    /** What a transaction did, for the journal. */
    record Entry(String kind, int x, int y, int amount) {
        static final Entry NOTHING = of("nothing", 0);

        static Entry of(String kind, int x) {
            return new Entry(kind, x, 0, 0);
        }
    }

    /** @param excuse the SQLSTATE with which PostgreSQL too can fail it, or empty */
    record Work(String isolation, String excuse, Supplier<Entry> body) {
        static Work readCommitted(String excuse, Supplier<Entry> body) {
            return new Work("READ COMMITTED", excuse, body);
        }
    }

    private final RandomGenerator random;
    private final Function<String, List<String>> session;

    /** The session gives a statement's rows, and throws if it fails. */
    Business(RandomGenerator random, Function<String, List<String>> session) {
        this.random = random;
        this.session = session;
    }

    /** The token is unique, and is also the id of whatever the transaction creates. */
    Work next(int token) {
        return switch (random.nextInt(14)) {
            case 0, 1 -> Work.readCommitted("", () -> transfer(" FOR UPDATE"));
            case 2 -> Work.readCommitted("", this::guardedTransfer);
            case 3 -> new Work("REPEATABLE READ", "40001", () -> transfer(""));
            case 4 -> new Work("SERIALIZABLE", "40001", () -> transfer(""));
            case 5, 6 -> Work.readCommitted("", () -> create("enqueue", "jobs", token));
            case 7, 8 -> Work.readCommitted("", this::runJob);
            case 9 -> Work.readCommitted("", () -> create("parent", "parents", token));
            case 10, 11 -> Work.readCommitted("23503", () -> attach("child", "children", "parents", token));
            case 12 -> Work.readCommitted("23503", () -> attach("toy", "toys", "children", token));
            default -> Work.readCommitted("", this::removeParent);
        };
    }

    /** It writes balances that it has computed itself, and takes the rows in order, so it cannot deadlock. */
    private Entry transfer(String locking) {
        int from = account();
        int to = account();
        List<String> balances =
                run("SELECT balance FROM accounts WHERE id IN (%d, %d) ORDER BY id%s", from, to, locking);
        int amount = random.nextInt(1, 90);
        if (from == to || Integer.parseInt(balances.get(from < to ? 0 : 1)) < amount) {
            return Entry.NOTHING;
        }
        int change = from < to ? -amount : amount;
        String update = "UPDATE accounts SET balance = %d WHERE id = %d";
        run(update, Integer.parseInt(balances.getFirst()) + change, Math.min(from, to));
        run(update, Integer.parseInt(balances.getLast()) - change, Math.max(from, to));
        return new Entry("transfer", from, to, amount);
    }

    private Entry guardedTransfer() {
        int from = account();
        int to = random.nextInt(from, ACCOUNTS);
        int amount = random.nextInt(1, 90);
        if (run(
                        "UPDATE accounts SET balance = balance - %d WHERE id = %d AND balance >= %1$d RETURNING id",
                        amount, from)
                .isEmpty()) {
            return Entry.NOTHING;
        }
        run("SAVEPOINT s; DELETE FROM accounts WHERE id = %d; ROLLBACK TO s", to);
        run("UPDATE accounts SET balance = balance + %d WHERE id = %d", amount, to);
        return new Entry("transfer", from, to, amount);
    }

    private Entry create(String kind, String table, int token) {
        run("INSERT INTO %s VALUES (%d)", table, token);
        return Entry.of(kind, 0);
    }

    private Entry runJob() {
        return withFirst(run("SELECT id FROM jobs ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED"), job -> {
            run("DELETE FROM jobs WHERE id = %d", job);
            return Entry.of("run", job);
        });
    }

    /** Additions and removals both go for the oldest rows, so that they meet. */
    private Entry attach(String kind, String table, String owners, int token) {
        return withFirst(run("SELECT id FROM %s ORDER BY id LIMIT 1 OFFSET %d", owners, random.nextInt(2)), owner -> {
            run("INSERT INTO %s VALUES (%d, %d)", table, token, owner);
            return Entry.of(kind, owner);
        });
    }

    private Entry removeParent() {
        return withFirst(
                run(
                        "DELETE FROM parents WHERE id = (SELECT id FROM parents ORDER BY id LIMIT 1 OFFSET 1) RETURNING id"),
                parent -> Entry.of("remove", parent));
    }

    private static Entry withFirst(List<String> ids, IntFunction<Entry> action) {
        return ids.isEmpty() ? Entry.NOTHING : action.apply(Integer.parseInt(ids.getFirst()));
    }

    private int account() {
        return random.nextInt(random.nextBoolean() ? BUSY_ACCOUNTS : ACCOUNTS);
    }

    private List<String> run(String pattern, Object... values) {
        return session.apply(pattern.formatted(values));
    }
}
