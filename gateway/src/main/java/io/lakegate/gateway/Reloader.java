package io.lakegate.gateway;

import static java.util.Objects.requireNonNull;

import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.gateway.log.LogLayout;
import io.lakegate.gateway.login.Logins;
import io.lakegate.gateway.relay.Sessions;
import io.lakegate.gateway.tenant.Tenants;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Reads the configuration again. All that can fail is done before anything changes. */
record Reloader(Supplier<Config> source, AtomicReference<Config> live, Tenants tenants, Sessions sessions) {
    /** Most tenants have changed over by then, and the rest do in the background. */
    private static final int WAIT_SECONDS = 5;

    synchronized void reload(Logins logins) {
        Config next;
        Runnable useNewLogins;
        try {
            next = source.get();
            Config now = requireNonNull(live.get());
            requireSame("listen.host", now.listen().host(), next.listen().host());
            requireSame("listen.port", now.listen().port(), next.listen().port());
            requireSame("admin.host", now.admin().host(), next.admin().host());
            requireSame("admin.port", now.admin().port(), next.admin().port());
            requireSame("data_dir", now.dataDir(), next.dataDir());
            useNewLogins = logins.prepare(next);
        } catch (ConfigException | IOException | UncheckedIOException e) {
            String reason = e instanceof ConfigException ? e.getMessage() : e.toString();
            throw new SqlException(SqlState.CONFIG_FILE_ERROR, "nothing was reloaded: " + reason, e);
        }
        LogLayout.use(next.log().format());
        CompletableFuture<Void> changedOver = tenants.follow(next);
        live.set(next);
        useNewLogins.run();
        sessions.reconsider();
        changedOver.completeOnTimeout(null, WAIT_SECONDS, TimeUnit.SECONDS).join();
    }

    private static void requireSame(String key, Object now, Object next) {
        if (!now.equals(next)) {
            throw new ConfigException(key + " has changed, and that needs a restart");
        }
    }
}
