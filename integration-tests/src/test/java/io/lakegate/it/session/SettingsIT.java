package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsIT {
    @AutoClose
    private final BothServers both = new BothServers();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "application_name = 'nightly load'",
                "application_name = a, b",
                "datestyle = iso, dmy",
                "datestyle = 'sideways'",
                "timezone = 'europe/oslo'",
                "timezone = 'GMT-05:30'",
                "timezone = -7",
                "timezone = 'Mars/Olympus'",
                "statement_timeout = 90000",
                "statement_timeout = '1.5min'",
                "statement_timeout = '1x'",
                "statement_timeout = -1",
                "work_mem = '2048kB'",
                "random_page_cost = 1.50",
                "enable_seqscan = FALSE",
                "enable_seqscan = 3",
                "intervalstyle = ISO_8601",
                "client_min_messages = loud",
                "client_encoding = 'utf-8'",
                "search_path = 'a, b', \"C\", d",
                "search_path = ''",
                "app.tenant = 42",
                "block_size = 1",
                "no_such_knob = 1"
            })
    void setAndResetAsPostgresDoes(String assignment) {
        String name = assignment.split(" ")[0];
        both.query("SET " + assignment);
        if (!name.equals("search_path")) {
            both.query("SHOW " + name, "RESET " + name);
        }
        both.query("SHOW " + name);
    }

    @Test
    void transactionsUndoSettings() {
        both.query("SET application_name = 'before'", "BEGIN", "SET application_name = 'during'", "ROLLBACK");
        both.query("BEGIN", "SET LOCAL TIME ZONE 'Asia/Tokyo'", "SET lock_timeout = '5s'", "COMMIT");
        both.query("SET lock_timeout = 1; SELECT * FROM missing", "SHOW lock_timeout", "SHOW TIME ZONE");
        both.query("SET LOCAL lock_timeout = 2", "RESET ALL", "SHOW lock_timeout");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'America/New_York'", "'UTC+3'", "5.5", "INTERVAL '-08:00' HOUR TO MINUTE"})
    void engineAndOutputFollowTheTimeZone(String zone) {
        both.query("SET TIME ZONE " + zone, "SELECT timestamptz '2030-07-01 12:00:00' AS local");
    }

    @Test
    void discardLeavesANewSession() {
        both.query("SET lock_timeout = 3", "CREATE TEMP TABLE a (i int)", "DISCARD TEMP", "SELECT i FROM a");
        both.query("CREATE TEMP TABLE b (i int)", "DISCARD ALL", "SHOW lock_timeout", "SELECT i FROM b");
        both.query("BEGIN", "DISCARD ALL", "ROLLBACK");
    }

    @Test
    void searchPathSkipsAMissingSchemaUntilItExists() {
        Endpoint lake = SharedGateway.freshSchema();
        String later = lake.schema() + "_later";
        lake.execute("CREATE TABLE t AS SELECT 'first' AS s");
        try (WireClient client = lake.wire(Map.of("search_path", later + "," + lake.schema()))) {
            assertThat(client.query("SELECT s FROM t").value()).isEqualTo("first");
            lake.execute("CREATE SCHEMA " + later, "CREATE TABLE " + later + ".t AS SELECT 'later' AS s");
            assertThat(client.query("SELECT s FROM t").value()).isEqualTo("later");
        }
    }

    @Test
    void settingThatLakegateCannotFollowIsRefused() {
        try (WireClient client = SharedGateway.endpoint().wire()) {
            for (String assignment :
                    new String[] {"standard_conforming_strings = off", "client_encoding = LATIN1", "DateStyle = German"
                    }) {
                assertThat(client.query("SET " + assignment).error().sqlState()).isEqualTo("0A000");
            }
        }
        try (WireClient client = WireClient.open(SharedGateway.endpoint())) {
            assertThat(client.login(Map.of("no_such_knob", "1")).transcript()).contains("ErrorResponse FATAL 42704");
        }
    }

    @Test
    void statementTimeoutStopsOnlyTheSlowStatement() {
        try (WireClient client = SharedGateway.endpoint().wire(Map.of("statement_timeout", "300"))) {
            assertThat(client.query("SELECT sum(hash(range)) FROM range(1000000000000)")
                            .error()
                            .message())
                    .isEqualTo("canceling statement due to statement timeout");
            assertThat(client.query("SET statement_timeout = 0; SELECT 1").value())
                    .isEqualTo("1");
        }
    }

    @Test
    void idleTimeoutsEndTheSession() {
        both.query("SET idle_in_transaction_session_timeout = 50", "BEGIN");
        both.agree("idle in a transaction", WireClient::readUntilClosed);
        try (BothServers other = new BothServers()) {
            other.query("SET idle_session_timeout = 50");
            other.agree("idle", WireClient::readUntilClosed);
        }
    }
}
