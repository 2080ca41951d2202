package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Unchecked;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the system catalog says of roles, owners, grants and policies. PostgreSQL's roles serve all its databases, so ours start with al_. */
class AccessListingsIT {
    private static final Path SCRIPTS =
            Product.CHECKOUT.resolve("integration-tests/src/test/resources/access-listings");
    private static final String GONE = "gone: {password: p, tenants: {levels: write}}";

    private static Gateway gateway;
    private static Endpoint postgres;
    private static Endpoint lake;

    @BeforeAll
    static void start() {
        postgres = Postgres.shared().freshDatabase();
        gateway = Gateway.start(configuration(GONE));
        lake = tenant(postgres.database());
        for (Endpoint server : List.of(postgres, lake)) {
            load(server, script("roles") + script("objects"));
        }
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static String configuration(String moreUsers) {
        return """
                users:
                  %s: {password: "%s", tenants: {%s: owner, copy: owner, levels: owner}, admin: true}
                  reader: {password: p, tenants: {levels: read}}
                  writer: {password: p, tenants: {levels: write}}
                  %s
                tenants: {%3$s: {}, copy: {}, levels: {}}
                """.formatted(postgres.user(), postgres.password(), postgres.database(), moreUsers);
    }

    private static Endpoint tenant(String name) {
        return gateway.endpoint(name, postgres.user(), postgres.password());
    }

    private static String script(String name) {
        return Unchecked.get(() -> Files.readString(SCRIPTS.resolve(name + ".sql")));
    }

    private static void load(Endpoint server, String script) {
        server.psqlCommand("--set=ON_ERROR_STOP=1").input(script).run().succeeded();
    }

    /** What psql prints, with the SQLSTATE of each error in its place. */
    private static String transcript(Endpoint server, String script) {
        return Command.of("sh", "-c", "psql --no-psqlrc --no-align --echo-queries --set=VERBOSITY=sqlstate 2>&1")
                .env(server.environment())
                .input(script)
                .run()
                .succeeded()
                .out();
    }

    private static String dump(Endpoint server, String... command) {
        return Command.of(command).env(server.environment()).run().succeeded().out();
    }

    private static List<String> rolesOf(Endpoint server) {
        return dump(server, "pg_dumpall", "--roles-only", "--database=" + server.database())
                .lines()
                .filter(line -> line.matches("[A-Z].* \"?al_.*"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "al_bi", "al_maker", "\"al_Odd, one\""})
    void eachRoleIsShownWhatPostgresShowsIt(String role) {
        String script =
                "SET ROLE " + role + ";\n" + (role.matches("NONE|al_bi") ? script("state") : "") + script("listings");
        String expected = transcript(postgres, script);

        assertThat(expected.lines().filter(line -> line.startsWith("ERROR")))
                .isSubsetOf("ERROR:  42501", "ERROR:  42704");
        assertThat(transcript(lake, script)).isEqualTo(expected);
    }

    @Test
    void dumpsKeepOwnersGrantsAndPolicies() {
        String expected = transcript(postgres, script("state"));
        assertThat(rolesOf(lake)).isNotEmpty().isEqualTo(rolesOf(postgres));
        String ours = dump(lake, "pg_dump");

        Endpoint other = Postgres.shared().freshDatabase();
        load(other, ours);
        assertThat(transcript(other, script("state")))
                .as("Lakegate to PostgreSQL")
                .isEqualTo(expected);

        Endpoint copy = tenant("copy");
        load(copy, String.join("\n", rolesOf(lake)) + ours);
        assertThat(transcript(copy, script("state"))).as("Lakegate to Lakegate").isEqualTo(expected);

        load(copy, dump(postgres, "pg_dump", "--clean", "--if-exists"));
        assertThat(transcript(copy, script("state")))
                .as("PostgreSQL to Lakegate")
                .isEqualTo(expected);
    }

    @Test
    void usersOfTheConfigurationHavePrivilegesByTheirRoles() {
        Endpoint owner = tenant("levels").freshSchema();
        owner.execute(
                "CREATE TABLE t (a int PRIMARY KEY)",
                "CREATE VIEW v AS SELECT a FROM t",
                "GRANT INSERT ON t TO PUBLIC");
        String privileges = """
                SELECT has_table_privilege('t', 'SELECT'), has_table_privilege('t', 'INSERT'),
                    has_schema_privilege(current_schema, 'CREATE'), has_table_privilege('pg_class', 'UPDATE'),
                    has_table_privilege('t', 'SELECT WITH GRANT OPTION'), pg_has_role('pg_database_owner', 'USAGE'),
                    (SELECT count(*) FROM information_schema.table_privileges
                        WHERE table_schema = current_schema AND table_name = 't' AND grantee = current_user)""";
        String owned = """
                SELECT (SELECT count(*) FROM information_schema.table_constraints WHERE table_schema = current_schema),
                    (SELECT count(view_definition) FROM information_schema.views WHERE table_schema = current_schema)""";
        Endpoint reader = owner.withLogin("reader", "p");

        assertThat(owner.lines(privileges)).containsExactly("t|t|t|f|t|t|7");
        assertThat(owner.withLogin("writer", "p").lines(privileges)).containsExactly("t|t|t|f|f|t|7");
        assertThat(reader.lines(privileges)).containsExactly("t|f|f|f|f|f|1");
        assertThat(reader.lines(owned)).containsExactly("2|1");
        assertThat(owner.lines("SELECT count(rolpassword), count(*) FILTER (WHERE rolsuper) FROM pg_authid"))
                .containsExactly("0|1");
    }

    @Test
    void aMacroIsKnownByItsName() {
        Endpoint owner = tenant("levels").freshSchema();
        String query = "SELECT has_function_privilege('public', 'twice(int)', 'EXECUTE')";
        owner.execute("CREATE MACRO twice(a) AS a * 2");
        assertThat(owner.lines(query)).containsExactly("t");

        owner.execute("REVOKE EXECUTE ON FUNCTION twice FROM PUBLIC");
        assertThat(owner.lines(query)).containsExactly("f");
    }

    @Test
    void anOldSnapshotListsTheGrantsOfToday() {
        Endpoint owner = tenant("levels").freshSchema();
        owner.execute("CREATE TABLE t (a int)");
        String query = """
                SELECT relowner::regrole, attacl, (SELECT count(*) FROM pg_policy WHERE polrelid = c.oid)
                FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE c.oid = 't'::regclass AND attnum = 1""";
        try (WireClient old = owner.wire()) {
            old.query("BEGIN ISOLATION LEVEL REPEATABLE READ").succeeded();
            assertThat(old.query(query).lines())
                    .singleElement()
                    .asString()
                    .startsWith("postgres|")
                    .endsWith("|0");

            owner.execute(
                    "GRANT UPDATE (a) ON t TO PUBLIC; CREATE POLICY p ON t USING (a > 0); ALTER TABLE t OWNER TO writer");

            await().untilAsserted(() -> assertThat(old.query(query).lines()).containsExactly("writer|{=w/writer}|1"));
        }
    }

    @Test
    void anOwnerWhoHasLeftTheConfigurationKeepsAName() {
        Endpoint owner = tenant("levels").freshSchema();
        owner.withLogin("gone", "p").execute("CREATE TABLE t (a int)", "GRANT SELECT ON t TO PUBLIC");
        gateway.configure(configuration(""));
        tenant("lakegate_admin").execute("RELOAD");
        await().until(() ->
                owner.lines("SELECT 1 FROM pg_user WHERE usename = 'gone'").isEmpty());

        assertThat(owner.lines("""
                        SELECT relowner::regrole, pg_get_userbyid(grantor), rolcanlogin
                        FROM pg_class c JOIN pg_roles r ON r.oid = relowner, aclexplode(relacl)
                        WHERE c.oid = 't'::regclass AND grantee = 0""")).containsExactly("gone|gone|f");
        assertThat(dump(owner, "pg_dump", "--schema=" + owner.schema())).contains(".t OWNER TO gone;");
    }
}
