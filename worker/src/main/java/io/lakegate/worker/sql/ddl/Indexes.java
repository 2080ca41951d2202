package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.schema.ConstraintList.Entry;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.IndexStatement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Statements about indexes. An index is only a part of its table's record: nothing is built. */
record Indexes(DdlContext ddl) {
    void translate(IndexStatement statement) {
        switch (statement) {
            case IndexStatement.Create create -> create(create);
            case IndexStatement.Drop drop ->
                drop.names().stream()
                        .flatMap(name -> existing(name, "index", drop.ifExists(), LockMode.ACCESS_EXCLUSIVE).stream())
                        .map(entry -> entry.constraint().oid())
                        .distinct()
                        .forEach(oid -> ddl.then(next -> new Indexes(next).drop(oid, drop.cascade())));
            case IndexStatement.Rename rename ->
                existing(rename.name(), "relation", rename.ifExists(), LockMode.SHARE)
                        .ifPresent(entry -> rename(entry, rename.to()));
            case IndexStatement.Options options ->
                existing(options.name(), "relation", options.ifExists(), LockMode.SHARE)
                        .ifPresent(entry -> options(entry, options));
            case IndexStatement.Comment comment -> {
                Entry entry = existing(comment.name(), "relation", false, LockMode.SHARE)
                        .orElseThrow();
                replace(entry.table(), entry.constraint().withIndexComment(comment.text()));
            }
            case IndexStatement.ConstraintComment comment -> comment(comment);
        }
    }

    /** ALTER TABLE may rename an index too. */
    void alter(Relation index, Definition.Alter alter) {
        if (alter.actions().stream().allMatch(Definition.Action.OwnerTo.class::isInstance)) {
            ddl.script()
                    .warn(SqlState.WARNING
                            .error("cannot change owner of index \"%s\"", index.name())
                            .withHint("Change the ownership of the index's table, instead."));
            return;
        }
        if (!(alter.actions().getFirst() instanceof Definition.Action.Rename rename)
                || !alter.object().equals("table")) {
            throw SqlState.WRONG_OBJECT_TYPE.error("\"%s\" is not a %s", index.name(), alter.object());
        }
        rename(entry(index), rename.to());
    }

    private void create(IndexStatement.Create create) {
        Relation table = ddl.existing(create.table(), LockMode.SHARE);
        if (!table.kind().isStored()) {
            throw SqlState.WRONG_OBJECT_TYPE.error("cannot create index on relation \"%s\"", table.name());
        }
        ddl.requireSeesAllRows(table);
        Constraints constraints = new Constraints(ddl, table);
        Constraint index = constraints.indexes().index(create);
        String name = create.name();
        if (name != null && ddl.isTaken(table.schema(), name)) {
            ddl.script().skip(create.ifNotExists(), SqlState.DUPLICATE_TABLE, DdlContext.taken(name));
            return;
        }
        constraints.validate(constraints.add(index, name));
        constraints.keep();
    }

    private void drop(long oid, boolean cascade) {
        Entry entry = ddl.catalog().constraints().entry(oid).orElseThrow();
        Constraint index = entry.constraint();
        ForeignKeys foreign = new ForeignKeys(ddl);
        if (index.kind().isConstraint()) {
            throw Drops.requiredBy("index " + index.name(), foreign.describe(index, entry.table()));
        }
        foreign.release("index " + index.name(), List.of(index), _ -> false, cascade);
        Constraints.change(ddl, entry.table(), constraints -> constraints.remove(index));
    }

    private void rename(Entry entry, String name) {
        Constraints.change(ddl, entry.table(), constraints -> constraints.rename(entry.constraint(), name));
    }

    private void options(Entry entry, IndexStatement.Options change) {
        Constraint.Index index = Objects.requireNonNull(entry.constraint().index());
        IndexDefinitions.requireOptions(index.method(), change.set());
        Map<String, String> options = new LinkedHashMap<>();
        Stream.concat(index.options().stream(), change.set().stream())
                .forEach(option -> options.put(option.substring(0, option.indexOf('=')), option));
        change.reset().forEach(options::remove);
        replace(entry.table(), entry.constraint().withOptions(List.copyOf(options.values())));
    }

    private void comment(IndexStatement.ConstraintComment comment) {
        Relation table = ddl.existing(comment.table(), LockMode.SHARE_ROW_EXCLUSIVE);
        Constraint constraint = new ConstraintChanges(ddl, table).existing(comment.name(), "for table");
        replace(table, constraint.withComment(comment.text()));
    }

    private void replace(Relation table, Constraint changed) {
        Constraints.change(ddl, table, constraints -> constraints.replace(changed));
    }

    private Optional<Entry> existing(Name name, String noun, boolean ifExists, LockMode lock) {
        try {
            return ddl.existing(name, noun, ifExists, lock).map(this::entry);
        } catch (SqlException e) {
            throw noun.equals("index") && e.state() == SqlState.UNDEFINED_TABLE
                    ? new SqlException(SqlState.UNDEFINED_OBJECT, e.getMessage(), e)
                    : e;
        }
    }

    private Entry entry(Relation index) {
        return ddl.catalog()
                .constraints()
                .entry(index.oid())
                .orElseThrow(() -> SqlState.WRONG_OBJECT_TYPE.error("\"%s\" is not an index", index.name()));
    }
}
