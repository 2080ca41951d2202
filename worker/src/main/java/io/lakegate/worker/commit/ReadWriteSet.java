package io.lakegate.worker.commit;

import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The relations and functions that a transaction has used, taken from the analyses of its statements. */
public final class ReadWriteSet {
    enum Way {
        READS,
        APPENDS,
        /** Reads, and may delete or replace rows. */
        DELETES,
        DROPS,
        /** Creates, alters or renames it, or drops or replaces a view. A schema has the empty name. */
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

    /** For rows that DuckDB is given from a buffer. */
    void addWrite(Relation table, boolean removesRows) {
        if (table.origin() != Relation.Origin.TEMPORARY) {
            RelationName name = new RelationName(table.schema(), table.name());
            Way way = removesRows ? Way.DELETES : Way.APPENDS;
            uses.putIfAbsent(new Use(name, way), statements);
            formerName(name).ifPresent(former -> uses.putIfAbsent(new Use(former, way), statements));
            statements++;
        }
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
                case CREATE, ALTER -> Way.REDEFINES;
            };
            if (analysis.kind().definesSchema()) {
                found.add(new Use(new RelationName(write.relation().name(), ""), way));
            } else if (!write.relation().isTemporary()) {
                found.add(new Use(write.relation(), way));
                write.renamed().ifPresent(name -> found.add(new Use(name, way)));
                if (write.renamed().isEmpty()
                        && (write.mode() == Write.Mode.CREATE || write.mode() == Write.Mode.ALTER)) {
                    found.add(new Use(write.relation(), Way.READS));
                }
            }
        }
        return found;
    }

    public long mark() {
        return statements;
    }

    /** Forgets what was first written after the mark. What was read stays, since the client has seen it. */
    public void rewind(long mark) {
        uses.entrySet()
                .removeIf(use -> use.getValue() >= mark
                        && use.getKey().way() != Way.READS
                        && use.getKey().way() != Way.CALLS);
    }

    public void clear() {
        uses.clear();
        formerNames.clear();
    }

    Set<Use> uses() {
        return uses.keySet();
    }

    private Stream<RelationName> written() {
        return uses().stream()
                .filter(use -> use.way() != Way.READS && use.way() != Way.CALLS)
                .map(Use::relation);
    }

    /** Those that DuckDB has. A write set is not among them. */
    public boolean hasWrites() {
        return written().findAny().isPresent();
    }

    public boolean hasReads() {
        return uses().stream().anyMatch(use -> use.way() == Way.READS || use.way() == Way.CALLS);
    }

    /** Whether it has written this relation or schema, or something in this schema, or this relation's schema. */
    boolean isAffectedBy(RelationName other) {
        return written()
                .anyMatch(own -> (own.name().isEmpty() || other.name().isEmpty())
                        ? (own.schema().isEmpty() || own.schema().equalsIgnoreCase(other.schema()))
                        : own.mayBe(other));
    }

    boolean removesRows() {
        return uses().stream().anyMatch(use -> use.way() == Way.DELETES || use.way() == Way.DROPS);
    }
}
