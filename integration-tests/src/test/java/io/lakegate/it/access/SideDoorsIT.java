package io.lakegate.it.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Structs, plans and a writer's definitions must not show what a grant or a policy hides. */
class SideDoorsIT {
    private static Gateway gateway;

    private WireClient owner;
    private WireClient member;
    private WireClient writer;

    @BeforeAll
    static void start() {
        gateway = Gateway.start("""
                users:
                  ada: {password: p, tenants: {lake: owner}}
                  mia: {password: p, tenants: {lake: member}}
                  wes: {password: p, tenants: {lake: write}}
                tenants: {lake: {}}
                """);
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @BeforeEach
    void connect() {
        Endpoint schema = gateway.endpoint("lake", "ada", "p").freshSchema();
        owner = schema.wire();
        member = schema.withLogin("mia", "p").wire(Map.of("search_path", schema.schema()));
        writer = schema.withLogin("wes", "p").wire(Map.of("search_path", schema.schema()));
        owner.query("""
                CREATE DOMAIN words AS text; CREATE TYPE rank AS ENUM ('low', 'high');
                CREATE TABLE teams (who text, team int); INSERT INTO teams VALUES ('mia', 1), ('wes', 1);
                CREATE TABLE docs (team int, body words, rank rank);
                INSERT INTO docs VALUES (1, '1', 'low'), (4711, 'secret', 'high');
                ALTER TABLE docs ENABLE ROW LEVEL SECURITY;
                CREATE POLICY ours ON docs USING (EXISTS (SELECT FROM teams WHERE who = current_user AND team = docs.team));
                GRANT SELECT ON docs, teams TO mia; GRANT ALL ON SCHEMA %s TO mia""".formatted(schema.schema())).succeeded();
    }

    @AfterEach
    void disconnect() {
        owner.close();
        member.close();
        writer.close();
    }

    private static String failure(WireClient client, String sql) {
        return client.query(sql).error().sqlState();
    }

    @Test
    void aClosedStructShowsNoField() {
        owner.query("""
                CREATE TABLE nested (id int, s STRUCT(code text)); INSERT INTO nested VALUES (1, {'code': 'secret'});
                GRANT SELECT (id) ON nested TO mia""").succeeded();
        assertThat(failure(member, "SELECT s.* FROM nested")).isEqualTo("42501");
        assertThat(member.query("SELECT (SELECT s.code FROM nested) FROM (SELECT 'x' AS code) s")
                        .lines())
                .doesNotContain("secret");
    }

    @Test
    void aRecursiveQueryDoesNotReadTheTableWhoseNameItHas() {
        Reply reply = member.query("""
                WITH RECURSIVE docs(body) AS (
                  SELECT '1' UNION ALL SELECT '2' FROM (PIVOT docs ON body::int USING count(*)) p WHERE false)
                SELECT body FROM docs""");
        assertThat(reply.toString()).doesNotContain("secret");
        assertThat(reply.value()).isEqualTo("1");
    }

    @Test
    void aPlanShowsNoValueOfAHiddenRow() {
        assertThat(member.query(
                                "EXPLAIN (ANALYZE, VERBOSE, TIMING off, SUMMARY off) SELECT * FROM docs WHERE body = 'secret'")
                        .succeeded()
                        .lines())
                .anyMatch(line -> line.contains("Scan on docs"))
                .noneMatch(line -> line.contains("4711"));
    }

    @Test
    void aWriterChangesNothingThatDecidesOrReadsHiddenRows() {
        assertThat(failure(writer, "ALTER DOMAIN words ADD CHECK (VALUE::int > 0)"))
                .isEqualTo("42501");
        assertThat(failure(writer, "ALTER TYPE rank RENAME VALUE 'high' TO 'top'"))
                .isEqualTo("42501");
        assertThat(failure(writer, "CREATE OR REPLACE TABLE teams AS SELECT 'wes' AS who, 4711 AS team"))
                .isEqualTo("42501");
    }

    @Test
    void aWriterDoesNotLendItsRightsToAMembersQuery() {
        member.query("CREATE MATERIALIZED VIEW kept AS SELECT body FROM docs").succeeded();
        assertThat(failure(writer, "REFRESH MATERIALIZED VIEW kept")).isEqualTo("42501");
    }

    @Test
    void aLabelThatAPolicyNamesKeepsItsName() {
        owner.query("CREATE POLICY ranked ON docs AS RESTRICTIVE USING (rank = 'low')")
                .succeeded();
        assertThat(failure(owner, "ALTER TYPE rank RENAME VALUE 'low' TO 'least'"))
                .isEqualTo("0A000");
    }
}
