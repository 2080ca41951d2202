package io.lakegate.worker.sql.analysis;

import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.types.Volatility;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gathers one statement's {@link Analysis} while its names and calls are resolved. */
public final class Findings {
    private final Map<RelationName, Set<String>> reads = new LinkedHashMap<>();
    private final Set<Write> writes = new LinkedHashSet<>();
    private final Set<String> engineCalls = new HashSet<>();
    private final Set<Analysis.Trait> traits = EnumSet.noneOf(Analysis.Trait.class);
    private Volatility volatility = Volatility.IMMUTABLE;
    private Optional<StatementKind> rowLock = Optional.empty();
    private boolean complete = true;

    public void write(Write write) {
        writes.add(write);
    }

    public Analysis analysis(StatementKind kind) {
        return new Analysis(kind, reads, List.copyOf(writes), volatility, engineCalls, rowLock, traits, complete);
    }
}
