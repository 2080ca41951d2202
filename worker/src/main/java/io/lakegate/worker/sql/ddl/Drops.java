package io.lakegate.worker.sql.ddl;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers all that goes with what is dropped, and refuses unless the statement says CASCADE. */
final class Drops {
    private static final int LISTED = 100;

    private final DdlContext ddl;
    private final DependentViews dependents;
    private final Map<Long, Relation> doomed = new LinkedHashMap<>();
    private final Deque<Relation> types = new ArrayDeque<>();
    private final List<String> reasons = new ArrayList<>();
    private final List<String> cascades = new ArrayList<>();

    Drops(DdlContext ddl) {
        this.ddl = ddl;
        dependents = new DependentViews(ddl);
    }

    /** Those that the statement names. */
    void named(List<Relation> relations) {
        relations.forEach(relation -> doomed.put(relation.oid(), relation));
        relations.forEach(this::readersOf);
    }

    private void readersOf(Relation relation) {
        if (relation.kind() == Relation.Kind.TYPE) {
            types.add(relation);
        } else {
            dependents.of(relation).forEach(view -> dependent(view, ddl.describe(relation)));
        }
    }

    /** Something less than a relation, which the caller drops. */
    void part(String described, String on) {
        reasons.add(described + " depends on " + on);
        cascades.add("drop cascades to " + described);
    }

    /** @param on what it depends on, as messages call that */
    void dependent(Relation relation, String on) {
        if (doomed.putIfAbsent(relation.oid(), relation) == null) {
            reasons.add(ddl.describe(relation) + " depends on " + on);
            cascades.add("drop cascades to " + ddl.describe(relation));
            readersOf(relation);
        }
    }

    DependentViews dependents() {
        return dependents;
    }

    Collection<Relation> doomed() {
        return doomed.values();
    }

    /** @param subjects what the statement names, as messages call it */
    void carryOut(List<String> subjects, boolean cascade) {
        Steps steps = ddl.steps();
        // Only now is it known which tables go whole.
        while (!types.isEmpty()) {
            new TypeUses(ddl, types.remove()).drop(this, doomed.values());
        }
        if (!reasons.isEmpty() && !cascade) {
            throw new SqlException(
                            SqlState.DEPENDENT_OBJECTS_STILL_EXIST,
                            subjects.size() == 1
                                    ? "cannot drop %s because other objects depend on it".formatted(subjects.getFirst())
                                    : "cannot drop desired object(s) because other objects depend on them")
                    .withDetail(listed(reasons))
                    .withHint("Use DROP ... CASCADE to drop the dependent objects too.");
        }
        new ForeignKeys(ddl).release(doomed.values(), cascade);
        new SequenceDrops(ddl).along(doomed.values(), cascade);
        if (cascades.size() == 1) {
            steps.notice(SqlState.SUCCESSFUL_COMPLETION, cascades.getFirst());
        } else if (!cascades.isEmpty()) {
            steps.notice(new SqlException(
                            SqlState.SUCCESSFUL_COMPLETION,
                            "drop cascades to %d other objects".formatted(cascades.size()))
                    .withDetail(listed(cascades)));
        }
        for (Relation relation : doomed.values()) {
            steps.add(
                    "DROP $1 $2",
                    DdlContext.engineKind(relation),
                    ddl.place(relation).sql());
            steps.keep(ddl.place(relation).record(), Declarations.NONE);
        }
    }

    private static String listed(List<String> lines) {
        return lines.stream().limit(LISTED).collect(joining("\n"))
                + (lines.size() > LISTED ? "\nand %d other objects".formatted(lines.size() - LISTED) : "");
    }
}
