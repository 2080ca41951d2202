package io.lakegate.worker.remedy;

import io.lakegate.worker.engine.Connection.OpenTransaction;
import io.lakegate.worker.engine.SchemaCacheHooks;
import io.lakegate.worker.engine.SchemaCacheHooks.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which versions of the lake's schema DuckLake keeps in memory.
 *
 * <p>By itself it keeps a whole copy for each DDL commit, and counts a fraction of their size against the memory limit.
 * It also frees a copy that uncommitted DDL still points into, and the process crashes: when another query needs the
 * memory, or when two threads have loaded the same version (duckdb/ducklake#1248).
 *
 * <p>Here the first copy of a version stays while a transaction that may write has used it. Of the others, a few of the
 * most recently used stay.
 */
final class SchemaCache implements SchemaCacheHooks.Listener {
    private static final int ALWAYS_KEPT = 2;

    /** By DuckLake's estimate. */
    private static final long SPARE_BYTES = 8 << 20;

    /** The size of each, with the most recently used last. */
    private final LinkedHashMap<Version, Long> cached = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<OpenTransaction, Set<Version>> used = new HashMap<>();
    private final SchemaCacheHooks hooks;
    private String attachment = "";

    /** Once in a process. Its hooks keep it alive. */
    SchemaCache(Path extension, String alias) {
        hooks = new SchemaCacheHooks(extension, alias, this);
    }

    @Override
    public synchronized void wanted(Version version, @Nullable OpenTransaction transaction) {
        Long _ = cached.get(version);
        if (transaction != null) {
            if (!used.containsKey(transaction)) {
                used.keySet().removeIf(OpenTransaction::hasEnded);
            }
            used.computeIfAbsent(transaction, _ -> new HashSet<>()).add(version);
        }
    }

    @Override
    public synchronized void loaded(Version version, SchemaCacheHooks.Loaded schema) {
        if (!schema.attachment().equals(attachment)) {
            attachment = schema.attachment();
            cached.clear();
        }
        if (cached.putIfAbsent(version, schema.bytes()) != null) {
            return;
        }
        schema.keep();
        used.keySet().removeIf(OpenTransaction::hasEnded);
        List<Version> surplus = new ArrayList<>();
        int count = 0;
        long bytes = 0;
        for (Map.Entry<Version, Long> other : cached.reversed().entrySet()) {
            bytes += other.getValue();
            if (++count > ALWAYS_KEPT
                    && bytes > SPARE_BYTES
                    && used.values().stream().noneMatch(versions -> versions.contains(other.getKey()))) {
                surplus.add(other.getKey());
            }
        }
        surplus.forEach(this::outdated);
    }

    @Override
    public synchronized void outdated(Version version) {
        hooks.drop(version);
        cached.remove(version);
    }
}
