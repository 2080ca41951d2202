package io.lakegate.worker.commit;

import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The relations and functions that a transaction has used, taken from the analyses of its statements. */
public final class ReadWriteSet {
    enum Way {
        READS,
        APPENDS,
        /** Reads, and may delete or replace rows. */
        DELETES,
        DROPS,
        /** Renames it, or drops or replaces a view, without reading a row. */
        REDEFINES,
        /** The name is that of a function, which may be a macro. */
        CALLS
    }

    record Use(RelationName relation, Way way) {}

    private static final Set<StatementKind> OF_TABLES =
            Set.of(StatementKind.DROP_TABLE, StatementKind.CREATE_TABLE, StatementKind.CREATE_TABLE_AS);

    /** Each has the number of the first statement that had it. */
    private final Map<Use, Long> uses = new HashMap<>();

    /** By the new name, the one under which other transactions still know the relation. */
    private final Map<RelationName, RelationName> formerNames = new HashMap<>();

    private long statements;

    public void add(Analysis analysis) {
        for (Use use : usesOf(analysis)) {
            uses.putIfAbsent(use, statements);
            formerName(use.relation()).ifPresent(name -> uses.putIfAbsent(new Use(name, use.way()), statements));
        }
        for (Write write : analysis.writes()) {
            RelationName former = formerName(write.relation()).orElse(write.relation());
            write.renamed().ifPresent(name -> formerNames.put(name, former));
        }
        statements++;
    }

    private Optional<RelationName> formerName(RelationName name) {
        return formerNames.keySet().stream().filter(name::mayBe).findFirst().map(formerNames::get);
    }

    static List<Use> usesOf(Analysis analysis) {
        List<Use> found = new ArrayList<>();
        analysis.reads().keySet().forEach(relation -> found.add(new Use(relation, Way.READS)));
        analysis.engineCalls().forEach(name -> found.add(new Use(new RelationName("", name), Way.CALLS)));
        for (Write write : analysis.writes()) {
            Way way = switch (write.mode()) {
                case APPEND, ADD_FILES -> Way.APPENDS;
                case CHANGE -> Way.DELETES;
                case DROP, REPLACE -> OF_TABLES.contains(analysis.kind()) ? Way.DROPS : Way.REDEFINES;
                case CREATE, ALTER -> write.renamed().isPresent() ? Way.REDEFINES : Way.READS;
            };
            if (!write.relation().isTemporary()) {
                found.add(new Use(write.relation(), way));
            }
        }
        return found;
    }

    public long mark() {
        return statements;
    }

    /** Forgets what was first used after the mark. */
    public void rewind(long mark) {
        if (statements > mark) {
            uses.values().removeIf(first -> first >= mark);
            statements = mark;
        }
        if (mark == 0) {
            formerNames.clear();
        }
    }

    Set<Use> uses() {
        return uses.keySet();
    }

    boolean removesRows() {
        return uses().stream().anyMatch(use -> use.way() == Way.DELETES || use.way() == Way.DROPS);
    }
}
