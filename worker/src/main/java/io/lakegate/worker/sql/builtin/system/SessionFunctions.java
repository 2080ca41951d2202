package io.lakegate.worker.sql.builtin.system;

import io.lakegate.config.Installation;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.types.SqlType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Functions about the session and the server. */
final class SessionFunctions {
    private static final long CANCEL_CHECK_NANOS = 10_000_000;

    private SessionFunctions() {}

    static void addTo(RuleBook rules) {
        rules.java("version()", SessionFunctions::version);
        rules.java(
                "current_user() session_user() getpgusername()",
                arguments -> backend(arguments).setting("session_authorization"));
        rules.java("pg_client_encoding()", arguments -> backend(arguments).setting("client_encoding"));
        rules.sql("getdatabaseencoding()", "'UTF8'");
        rules.java("pg_backend_pid()", arguments -> backend(arguments).pid());
        rules.java("pg_postmaster_start_time() pg_conf_load_time()", _ -> startTime());
        rules.ofCatalog("current_database()", arguments -> arguments.catalog().database());
        rules.lookup(
                "current_schema()",
                arguments -> schemas(arguments, false).stream().findFirst());
        rules.ofCatalog("current_schemas(bool)", arguments -> schemas(arguments, arguments.bool(0)));
        rules.eachTime("current_setting", SessionFunctions::setting);
        rules.add("set_config(*)", rules.define(new JavaCall("set_config", SessionFunctions::set, false, true))::apply);
        rules.eachTime("pg_cancel_backend", arguments -> backend(arguments).signal((int) arguments.integer(0), false));
        rules.eachTime(
                "pg_terminate_backend", arguments -> backend(arguments).signal((int) arguments.integer(0), true));
        rules.eachTime("txid_current", arguments -> backend(arguments).transactionId());
        rules.add(
                "pg_export_snapshot()",
                call -> call.returning(call.typing().environment().snapshot()));
        rules.eachTime("pg_sleep", arguments -> sleep(backend(arguments), arguments.real(0)));
        JavaCall sleep = rules.function("pg_sleep").orElseThrow();
        rules.add("pg_sleep_for(interval)", call -> sleep.of(call.result(), seconds(call)));
        JavaCall until = rules.define(new JavaCall(
                "pg_sleep_until",
                arguments -> sleep(backend(arguments), arguments.real(0) - System.currentTimeMillis() / 1e3),
                true,
                true));
        rules.add("pg_sleep_until(timestamptz)", call -> until.of(call.result(), seconds(call)));
        rules.sql("pg_is_in_recovery() pg_jit_available()", "false");
        rules.sql("pg_trigger_depth()", "0");
        rules.sql("pg_last_xact_replay_timestamp() pg_last_wal_receive_lsn() pg_last_wal_replay_lsn()", "NULL");
        // Tools fetch again what is younger than their last visit, and catalog rows keep no history to tell that by.
        rules.sql("age(xid)", "CASE WHEN $1 < 3 THEN 2147483647 WHEN $1 >= 3 THEN 0 END");
    }

    private static Backend backend(Arguments arguments) {
        return arguments.environment().backend();
    }

    private static String version(Arguments arguments) {
        return "PostgreSQL %s on %s-%s, with DuckDB %s, 64-bit"
                .formatted(
                        backend(arguments).setting("server_version"),
                        System.getProperty("os.arch"),
                        System.getProperty("os.name").toLowerCase(Locale.ROOT),
                        Installation.DUCKDB_VERSION);
    }

    private static Datum startTime() {
        Instant started = ProcessHandle.current().info().startInstant().orElseThrow();
        return new Datum.Timestamp(ChronoUnit.MICROS.between(Instant.parse("2000-01-01T00:00:00Z"), started));
    }

    private static List<String> schemas(Arguments arguments, boolean withImplicit) {
        return arguments.catalog().searched(withImplicit).stream()
                .map(Namespace::name)
                .toList();
    }

    private static @Nullable String setting(Arguments arguments) {
        try {
            return backend(arguments).setting(arguments.text(0));
        } catch (SqlException e) {
            if (arguments.count() > 1 && arguments.bool(1) && e.state() == SqlState.UNDEFINED_OBJECT) {
                return null;
            }
            throw e;
        }
    }

    private static String set(Arguments arguments) {
        if (arguments.isNull(0)) {
            throw new SqlException(SqlState.NULL_VALUE_NOT_ALLOWED, "SET requires parameter name");
        }
        backend(arguments)
                .set(
                        arguments.text(0),
                        arguments.isNull(1) ? null : arguments.text(1),
                        !arguments.isNull(2) && arguments.bool(2));
        return backend(arguments).setting(arguments.text(0));
    }

    private static Value seconds(Invocation call) {
        return Value.of(SqlType.of(BaseType.FLOAT8), "epoch($1)", call.argument(0));
    }

    private static String sleep(Backend backend, double seconds) {
        long start = System.nanoTime();
        long nanos = (long) (seconds * 1e9);
        for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - start)) {
            backend.checkInterrupt();
            LockSupport.parkNanos(Math.min(left, CANCEL_CHECK_NANOS));
        }
        return "";
    }
}
