package io.lakegate.worker.sql.builtin.system;

import io.lakegate.config.Installation;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Backend;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.types.SqlType;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Functions about the session and the server. */
final class SessionFunctions {
    private static final long CANCEL_CHECK_NANOS = 10_000_000;

    private SessionFunctions() {}

    static void addTo(RuleBook rules) {
        rules.java("version()", SessionFunctions::version);
        rules.java("session_user()", a -> a.backend().setting("session_authorization"));
        rules.java("current_user() getpgusername()", a -> currentUser(a.backend()));
        rules.java("pg_client_encoding()", a -> a.backend().setting("client_encoding"));
        rules.sql("getdatabaseencoding()", "'UTF8'");
        rules.java("pg_backend_pid()", a -> a.backend().pid());
        rules.java("pg_postmaster_start_time() pg_conf_load_time()", _ -> startTime());
        rules.ofCatalog("current_database()", a -> a.catalog().database());
        rules.lookup("current_schema()", a -> schemas(a, false).stream().findFirst());
        rules.ofCatalog("current_schemas(bool)", a -> schemas(a, a.bool(0)));
        JavaCall setting = rules.define(JavaCall.eachTime("current_setting", SessionFunctions::setting));
        rules.add("current_setting(*)", call -> inPolicy(call).orElseGet(() -> setting.apply(call)));
        rules.add("set_config(*)", rules.define(new JavaCall("set_config", SessionFunctions::set, false, true))::apply);
        rules.eachTime("pg_cancel_backend", a -> a.backend().signal((int) a.integer(0), false));
        rules.eachTime("pg_terminate_backend", a -> a.backend().signal((int) a.integer(0), true));
        rules.eachTime("txid_current", a -> a.backend().transactionId());
        rules.add(
                "pg_export_snapshot()",
                call -> call.returning(call.typing().environment().snapshot()));
        rules.eachTime("pg_sleep", a -> sleep(a.backend(), a.real(0)));
        JavaCall sleep = rules.function("pg_sleep").orElseThrow();
        rules.add("pg_sleep_for(interval)", call -> sleep.of(call.result(), seconds(call)));
        JavaCall until = rules.define(JavaCall.eachTime(
                "pg_sleep_until", a -> sleep(a.backend(), a.real(0) - System.currentTimeMillis() / 1e3)));
        rules.add("pg_sleep_until(timestamptz)", call -> until.of(call.result(), seconds(call)));
        rules.sql("pg_is_in_recovery() pg_jit_available()", "false");
        rules.sql("pg_trigger_depth()", "0");
        rules.sql("pg_last_xact_replay_timestamp() pg_last_wal_receive_lsn() pg_last_wal_replay_lsn()", "NULL");
        // Tools fetch again what is younger than their last visit, and catalog rows keep no history to tell that by.
        rules.sql("age(xid)", "CASE WHEN $1 < 3 THEN 2147483647 WHEN $1 >= 3 THEN 0 END");
    }

    private static String version(Arguments arguments) {
        String server = arguments.backend().setting("server_version");
        String system = System.getProperty("os.arch") + "-"
                + System.getProperty("os.name").toLowerCase(Locale.ROOT);
        return "PostgreSQL %s on %s, with DuckDB %s, 64-bit".formatted(server, system, Installation.DUCKDB_VERSION);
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
        Backend backend = arguments.backend();
        return arguments.flag(1)
                ? backend.findSetting(arguments.text(0)).orElse(null)
                : backend.setting(arguments.text(0));
    }

    /** A policy gets the value itself, so that it skips files, and the statement cannot change it while it runs. */
    private static Optional<Value> inPolicy(Invocation call) {
        Clearance clearance = call.typing().clearance();
        if (!clearance.isInPolicy() || !(call.argument(0).constant() instanceof Datum.Text(String name))) {
            return Optional.empty();
        }
        Optional<String> value =
                clearance.setting(name, call.typing().environment().backend()::findSetting);
        Sql missing =
                Raise.error(SqlState.UNDEFINED_OBJECT, "unrecognized configuration parameter \"%s\"".formatted(name));
        Sql otherwise = call.arguments().size() == 1
                ? missing
                : Sql.of("CASE WHEN NOT $1 THEN $2 END", call.argument(1), missing);
        return Optional.of(Value.of(
                SqlType.TEXT, "CAST($1 AS VARCHAR)", value.map(Sql::literal).orElse(otherwise)));
    }

    private static String currentUser(Backend backend) {
        String role = backend.setting("role");
        return role.equals("none") ? backend.setting("session_authorization") : role;
    }

    private static String set(Arguments arguments) {
        if (arguments.isNull(0)) {
            throw SqlState.NULL_VALUE_NOT_ALLOWED.error("SET requires parameter name");
        }
        String value = arguments.isNull(1) ? null : arguments.text(1);
        arguments.backend().set(arguments.text(0), value, !arguments.isNull(2) && arguments.bool(2));
        return arguments.backend().setting(arguments.text(0));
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
