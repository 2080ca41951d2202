package io.lakegate.worker.sql.ddl;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers all that goes with what is dropped, and refuses unless the statement says CASCADE. */
final class Drops {
    private static final int LISTED = 100;

    private final DdlContext ddl;
    private final DependentViews dependents;
    private final Map<Long, Relation> doomed = new LinkedHashMap<>();
    private final Deque<Relation> types = new ArrayDeque<>();

    /** Each with what it depends on, as messages call that. */
    private final Map<PolicyConditions.Placed, String> policies = new LinkedHashMap<>();

    private final List<String> reasons = new ArrayList<>();
    private final List<String> cascades = new ArrayList<>();

    Drops(DdlContext ddl) {
        this.ddl = ddl;
        dependents = new DependentViews(ddl);
    }

    /** Drops those that a statement names. */
    static void drop(DdlContext ddl, List<Relation> named, boolean cascade) {
        List<Relation> relations = named.stream().distinct().toList();
        Drops drops = new Drops(ddl);
        relations.forEach(relation -> drops.doomed.put(relation.oid(), relation));
        relations.forEach(drops::readersOf);
        drops.carryOut(relations.stream().map(ddl::describe).toList(), cascade);
    }

    /** @param subject what cannot be dropped, or null for several objects */
    static SqlException refusal(@Nullable String subject, String dependents) {
        String message = subject == null
                ? "cannot drop desired object(s) because other objects depend on them"
                : "cannot drop %s because other objects depend on it".formatted(subject);
        return SqlState.DEPENDENT_OBJECTS_STILL_EXIST
                .error(message)
                .withDetail(dependents)
                .withHint("Use DROP ... CASCADE to drop the dependent objects too.");
    }

    static SqlException requiredBy(String subject, String owner) {
        return SqlState.DEPENDENT_OBJECTS_STILL_EXIST
                .error("cannot drop %s because %s requires it", subject, owner)
                .withHint("You can drop %s instead.".formatted(owner));
    }

    /** A column that goes with what is dropped. */
    void column(Relation table, String column, String on) {
        note("column %s of %s".formatted(Keywords.quoteIfNeeded(column), ddl.describe(table)), on);
        ddl.thenDefine(
                "ALTER TABLE $1 DROP COLUMN $2 CASCADE", ddl.qualify(table).inPostgres(), Sql.name(column));
    }

    private void readersOf(Relation relation) {
        if (relation.kind() == Relation.Kind.TYPE) {
            types.add(relation);
        } else {
            dependents.of(relation).forEach(view -> dependent(view, ddl.describe(relation)));
            PolicyConditions.reading(ddl, relation)
                    .forEach(policy -> policies.putIfAbsent(policy, ddl.describe(relation)));
        }
    }

    private void note(String described, String on) {
        reasons.add(described + " depends on " + on);
        cascades.add("drop cascades to " + described);
    }

    /** @param on what it depends on, as messages call that */
    void dependent(Relation relation, String on) {
        if (doomed.putIfAbsent(relation.oid(), relation) == null) {
            ddl.locks().relation(relation, LockMode.ACCESS_EXCLUSIVE);
            note(ddl.describe(relation), on);
            readersOf(relation);
        }
    }

    /** Gathers the views and generated columns that read a column which is dropped, and drops them. */
    void dropReaders(Relation table, Attribute column, boolean cascade) {
        String subject = "column %s of %s".formatted(Keywords.quoteIfNeeded(column.name()), ddl.describe(table));
        dependents.ofColumn(table, column).forEach(view -> dependent(view, subject));
        new GeneratedColumns(ddl, table).readers(column.name()).forEach(reader -> column(table, reader, subject));
        PolicyConditions.reading(ddl, table, column).forEach(policy -> policies.putIfAbsent(policy, subject));
        carryOut(List.of(subject), cascade);
    }

    /** The views that stay follow the column's drop. */
    void followDrop(Relation table, Attribute column) {
        dependents.followDrop(table, column, doomed.values());
    }

    /** @param subjects what the statement names, as messages call it */
    void carryOut(List<String> subjects, boolean cascade) {
        // Only now is it known which tables go whole.
        while (!types.isEmpty()) {
            new TypeUses(ddl, types.remove()).drop(this, doomed.values());
        }
        policies.keySet().removeIf(each -> doomed.containsKey(each.table().oid()));
        policies.forEach((each, on) ->
                note("policy %s on %s".formatted(each.policy().name(), ddl.describe(each.table())), on));
        if (!reasons.isEmpty() && !cascade) {
            throw refusal(subjects.size() == 1 ? subjects.getFirst() : null, listed(reasons));
        }
        // Without a restrictive policy a table shows more, so only its owner may lose one this way.
        for (PolicyConditions.Placed each : policies.keySet()) {
            Sql drop = Sql.of(
                    "DROP POLICY $1 ON $2",
                    Sql.name(each.policy().name()),
                    ddl.qualify(each.table()).inPostgres());
            ddl.thenDefine(Lexer.statement(drop.text()));
        }
        new ForeignKeys(ddl).release(doomed.values(), cascade);
        new SequenceDrops(ddl).along(doomed.values(), cascade);
        if (cascades.size() == 1) {
            ddl.script().notice(cascades.getFirst());
        } else if (!cascades.isEmpty()) {
            String message = "drop cascades to %d other objects".formatted(cascades.size());
            ddl.script().notice(SqlState.SUCCESSFUL_COMPLETION.error(message).withDetail(listed(cascades)));
        }
        doomed.values().forEach(ddl::drop);
    }

    static String listed(List<String> lines) {
        return lines.stream().limit(LISTED).collect(joining("\n"))
                + (lines.size() > LISTED ? "\nand %d other objects".formatted(lines.size() - LISTED) : "");
    }
}
