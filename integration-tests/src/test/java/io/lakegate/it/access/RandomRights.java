package io.lakegate.it.access;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Makes up grants, memberships, policies and statements over a few tables and views, and who runs each. */
final class RandomRights {
    /** @param session sets the user and the parameter that policies read */
    record Step(String session, String sql) {
        @Override
        public String toString() {
            return session + "; " + sql + ";";
        }
    }

    private static final List<String> ROLES = List.of("q0", "q1", "q2", "q3");
    private static final List<String> TABLES = List.of("a.t0", "a.t1", "b.t2");
    private static final List<String> VIEWS = List.of("a.v0", "b.v1");
    private static final List<String> COLUMNS = List.of("id", "who", "n");

    private final Random random;
    private int ids = 100;

    RandomRights(Random random) {
        this.random = random;
    }

    List<String> setUp() {
        List<String> all = new ArrayList<>(List.of("CREATE SCHEMA a", "CREATE SCHEMA b"));
        ROLES.forEach(role -> all.add("CREATE ROLE " + role));
        all.add("GRANT ALL ON SCHEMA a, b TO PUBLIC");
        for (String table : TABLES) {
            all.add("CREATE TABLE %s (id int PRIMARY KEY, who text, n int)".formatted(table));
            all.add("INSERT INTO %s SELECT i, 'q' || i %% 4, i %% 7 FROM generate_series(1, 24) i".formatted(table));
            all.add("GRANT SELECT, UPDATE ON %s TO %s, %s".formatted(table, any(ROLES), any(ROLES)));
        }
        all.add("CREATE VIEW a.v0 AS SELECT id, who, n FROM a.t0 WHERE n < 6");
        all.add("CREATE VIEW b.v1 AS SELECT id, who, n FROM a.v0 WHERE id > 2");
        return all;
    }

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String any(String... choices) {
        return any(List.of(choices));
    }

    private String relation() {
        return random.nextInt(3) == 0 ? any(VIEWS) : any(TABLES);
    }

    private String grantee() {
        return random.nextInt(6) == 0 ? "PUBLIC" : any(ROLES);
    }

    Step next() {
        boolean defines = random.nextInt(4) == 0;
        String user = random.nextInt(8) < (defines ? 6 : 1) ? "DEFAULT" : any(ROLES);
        String session = "SET SESSION AUTHORIZATION %s; SET app.n = %d".formatted(user, random.nextInt(7));
        return new Step(session, defines ? definition() : random.nextInt(3) == 0 ? write() : query());
    }

    private String privileges() {
        return random.nextInt(3) == 0
                ? "%s (%s, %s)".formatted(any("SELECT", "UPDATE", "INSERT"), any(COLUMNS), any(COLUMNS))
                : any("ALL", "SELECT", "SELECT", "INSERT", "UPDATE", "DELETE", "SELECT, INSERT, UPDATE");
    }

    private String definition() {
        String table = any(TABLES);
        String policy = "p" + random.nextInt(4);
        return switch (random.nextInt(16)) {
            case 0, 1, 2, 3, 4 ->
                "GRANT %s ON %s TO %s%s"
                        .formatted(privileges(), relation(), grantee(), any("", "", " WITH GRANT OPTION"));
            case 5 ->
                "REVOKE %s%s ON %s FROM %s%s"
                        .formatted(
                                any("", "", "GRANT OPTION FOR "),
                                privileges(),
                                relation(),
                                grantee(),
                                any("", " CASCADE"));
            case 6 ->
                any("GRANT %s TO %s", "GRANT %s TO %s WITH ADMIN OPTION", "REVOKE %s FROM %s")
                        .formatted(any(ROLES), any(ROLES));
            case 7 ->
                "ALTER ROLE %s %s"
                        .formatted(any(ROLES), any("INHERIT", "NOINHERIT", "BYPASSRLS", "NOBYPASSRLS", "NOBYPASSRLS"));
            case 8 -> "ALTER TABLE %s OWNER TO %s".formatted(relation(), any(ROLES));
            case 9, 10 ->
                "ALTER TABLE %s %s ROW LEVEL SECURITY"
                        .formatted(table, any("ENABLE", "ENABLE", "ENABLE", "DISABLE", "FORCE", "NO FORCE"));
            case 11, 12, 13 ->
                "CREATE POLICY %s ON %s AS %s %s"
                        .formatted(policy, table, any("PERMISSIVE", "PERMISSIVE", "RESTRICTIVE"), policyClauses(table));
            case 14 -> "DROP POLICY IF EXISTS %s ON %s".formatted(policy, table);
            default ->
                "ALTER VIEW %s %s"
                        .formatted(
                                any(VIEWS),
                                any(
                                        "SET (security_invoker)",
                                        "RESET (security_invoker)",
                                        "SET (security_barrier)",
                                        "SET (check_option = local)",
                                        "SET (check_option = cascaded)"));
        };
    }

    private String policyClauses(String table) {
        String to = "TO " + (random.nextBoolean() ? "PUBLIC" : any(ROLES));
        return switch (random.nextInt(6)) {
            case 0 -> "FOR INSERT %s WITH CHECK (%s)".formatted(to, condition(table));
            case 1 -> "FOR UPDATE %s USING (%s) WITH CHECK (%s)".formatted(to, condition(table), condition(table));
            default ->
                "FOR %s %s USING (%s)".formatted(any("ALL", "ALL", "SELECT", "UPDATE", "DELETE"), to, condition(table));
        };
    }

    private String condition(String table) {
        return any(
                "who = current_user",
                "who <> session_user",
                "n <= current_setting('app.n')::int",
                "id % 2 = 0 OR n > 2",
                "true",
                table.equals("b.t2") ? "n < 5" : "n IN (SELECT n FROM b.t2 WHERE id < 12)");
    }

    private String filter() {
        return any(
                "",
                " WHERE id = " + random.nextInt(25),
                " WHERE n > " + random.nextInt(7),
                " WHERE who = 'q1' OR n IS NULL",
                " WHERE id IN (3, 4, 9) AND n + 1 > 2");
    }

    private String query() {
        String from = relation();
        return switch (random.nextInt(6)) {
            case 0 -> "SELECT count(*) FROM " + from + filter();
            case 1 ->
                "SELECT x.%s, y.id FROM %s x LEFT JOIN %s y USING (n) WHERE x.id < 5"
                        .formatted(any(COLUMNS), from, relation());
            case 2 -> "SELECT r FROM %s r%s".formatted(from, filter());
            case 3 -> "SELECT id FROM %s%s FOR SHARE".formatted(any(TABLES), filter());
            default -> "SELECT %s FROM %s%s".formatted(any("*", "id", "who", "id, n"), from, filter());
        };
    }

    private String write() {
        String target = relation();
        String returning = any("", "", " RETURNING id", " RETURNING 1");
        String row = "%d, '%s', %d".formatted(ids++, any(ROLES), random.nextInt(7));
        return switch (random.nextInt(7)) {
            case 0, 1 -> "INSERT INTO %s VALUES (%s)%s".formatted(target, row, returning);
            case 2, 3 ->
                "UPDATE %s SET %s%s%s"
                        .formatted(
                                target,
                                any("n = (n + 1) % 7", "n = 3", "who = current_setting('app.n')"),
                                any(" WHERE id < 9", filter()),
                                returning);
            case 4 -> "DELETE FROM %s WHERE id = %d%s".formatted(target, random.nextInt(25), returning);
            case 5 ->
                "INSERT INTO %s VALUES (%d, 'q1', 2) ON CONFLICT (id) DO %s%s"
                        .formatted(
                                any(TABLES),
                                random.nextInt(30),
                                any("NOTHING", "UPDATE SET n = excluded.n"),
                                returning);
            default ->
                "MERGE INTO %s t USING (VALUES (%d), (%d)) s(id) ON t.id = s.id WHEN MATCHED THEN %s"
                        .formatted(
                                any(TABLES),
                                random.nextInt(12),
                                12 + random.nextInt(12),
                                any("DELETE", "UPDATE SET n = 1"));
        };
    }
}
