package io.lakegate.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the differential cases cannot show of the system functions: messages, parameters, time and roles. */
class SystemFunctionsIT {
    @Test
    void setConfigIsReportedAndUndoneLikeSet() {
        try (BothServers both = new BothServers()) {
            both.query(
                    "SELECT set_config('application_name', 'kept', false)",
                    "BEGIN",
                    "SELECT set_config('application_name', 'undone', false)",
                    "ROLLBACK",
                    "SHOW application_name");
        }
    }

    @Test
    void aRegParameterIsANameOrANumber() {
        try (BothServers both = new BothServers()) {
            both.query("CREATE TABLE \"Named\" (a int)");
            for (String value : List.of("\"Named\"", "1259")) {
                both.agreeOn(client -> client.extended("SELECT $1::regclass, $2::regtype[]", value, "{int4,25}")
                        .rows());
            }
        }
    }

    @Test
    void aTimeoutEndsASleep() {
        try (BothServers both = new BothServers()) {
            both.query("SELECT pg_sleep(0)", "SET statement_timeout = 500", "SELECT pg_sleep(120)");
        }
    }

    @Test
    void theSessionKnowsItsPidAndEachTransactionANumber() {
        try (WireClient client = SharedGateway.endpoint().wire()) {
            Backend.BackendKeyData key = client.key();
            assertThat(client.query("SELECT pg_backend_pid()").value()).isEqualTo(Integer.toString(key.processId()));
            long first = Long.parseLong(client.query("SELECT txid_current()").value());
            assertThat(Long.parseLong(client.query("SELECT txid_current()").value()))
                    .isGreaterThan(first);
            assertThat(client.query("SELECT version()").value())
                    .startsWith("PostgreSQL 15.")
                    .contains("Lakegate", "DuckDB");
        }
    }
}
