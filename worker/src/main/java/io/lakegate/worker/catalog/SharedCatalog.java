package io.lakegate.worker.catalog;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.functions.ArgumentChecks;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.schema.Schemas;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the catalogs of a worker's sessions have in common. */
public final class SharedCatalog {
    final Lake lake;
    final LakeModels models;
    private final DeltaModel delta;
    private final Map<Long, SessionCatalog> sessions = new ConcurrentHashMap<>();

    public SharedCatalog(Lake lake, SandboxRules rules) {
        this.lake = lake;
        models = new LakeModels(lake, rules);
        delta = new DeltaModel(lake);
        try (Connection connection = lake.database().connect()) {
            new ArgumentChecks(rules, this::check).register(connection);
        }
    }

    /** Lakegate's own connections bind a view to find its columns. */
    private void check(long connection, Mentions mentions) {
        SessionCatalog session = sessions.get(connection);
        if (session != null) {
            session.check(mentions);
        } else {
            models.newest().unsafe().check(mentions, _ -> Mentions.NONE);
        }
    }

    /** Every commit of DDL must go through here. */
    public void commitDefinitions(Runnable commit) {
        models.commitDefinitions(commit);
    }

    /** The lake as a connection's open transaction sees it, without any DDL of its own. */
    public Schemas seenBy(Connection connection) {
        return at(lake.metadata().snapshotOf(connection));
    }

    /** The same, for a transaction that is known to read this snapshot. */
    public Schemas at(long snapshot) {
        return schemasOf(models.seenAt(snapshot));
    }

    /** Null for a connection of Lakegate's own. */
    public @Nullable SessionCatalog session(long connection) {
        return sessions.get(connection);
    }

    Schemas schemasOf(LakeModel model) {
        return model.schemas(delta.namespaces());
    }

    void attach(Connection connection, SessionCatalog session) {
        sessions.put(connection.id(), session);
    }

    void detach(Connection connection) {
        sessions.remove(connection.id());
    }
}
