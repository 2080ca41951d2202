package io.lakegate.worker.sql.ddl;

import static java.util.stream.Collectors.toMap;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.builtin.system.TypeText;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.QueryText;
import io.lakegate.worker.sql.query.ViewDependencies;
import io.lakegate.worker.sql.rules.Arithmetic;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/** What changes a view or a materialized view that exists. */
record Views(DdlContext ddl) {
    /** Gives it another text with the same meaning. A materialized view keeps its rows, and a plain DuckDB's view its dialect. */
    void redefine(Relation view, QualifiedName target, String text, List<Declarations.Name> uses, List<String> names) {
        Declarations declared = view.declared();
        boolean foreign = declared.query() == null;
        if (view.kind() == Relation.Kind.VIEW) {
            Sql query = Sql.verbatim(text);
            if (!foreign) {
                StoredQuery stored = StoredQuery.of(ddl, text, uses);
                query = stored.sqlFor(view);
                declared = withScales(declared, view, stored);
            }
            ddl.add("CREATE OR REPLACE $1 ($2) AS $3", target.created("VIEW"), Sql.names(names), query);
            ddl.copyComment(view, target);
        }
        List<String> old = view.columnNames();
        declared = declared.renaming(IntStream.range(0, old.size()).boxed().collect(toMap(old::get, names::get)));
        ddl.script().keep(target.record(), foreign ? declared : declared.withQuery(text, uses));
    }

    /** The scale of a plain numeric follows those of the columns that it is computed from. */
    private static Declarations withScales(Declarations declared, Relation view, StoredQuery query) {
        Declarations changed = declared;
        List<SqlType> types = query.rows().isOpen() ? List.of() : Value.types(query.inView());
        for (int i = 0; i < types.size(); i++) {
            SqlType type = types.get(i);
            if (type.isPlainNumeric()) {
                changed = changed.changing(view.columns().get(i).name(), was -> was.withType(type));
            }
        }
        return changed;
    }

    /** Makes the view again under another name. */
    void move(Relation view, QualifiedName to) {
        String text = view.viewSql().orElseThrow();
        if (view.declared().query() == null && !view.schema().equals(to.schema())) {
            // DuckDB would look for the bare names in the new schema.
            StoredQuery query = StoredQuery.of(ddl, view);
            QueryText qualified = new QueryText(query.source());
            for (ViewDependencies.Use use : query.reads().uses()) {
                query.relation(use).ifPresent(read -> qualified.retarget(use.mention(), read.schema(), read.name()));
            }
            text = qualified.text();
        }
        ddl.add("DROP VIEW $1", ddl.qualify(view));
        redefine(view, to, text, ddl.uses(view), view.columnNames());
    }

    void renameColumn(Relation view, String from, String to) {
        List<String> names = view.columnNames().stream()
                .map(name -> name.equals(from) ? to : name)
                .toList();
        String text = view.viewSql().orElseThrow();
        if (view.kind().isStored()) {
            ddl.add("ALTER TABLE $1 RENAME COLUMN $2 TO $3", ddl.qualify(view), Sql.name(from), Sql.name(to));
        }
        redefine(view, ddl.qualify(view), QueryText.renamed(text, view.name(), names), ddl.uses(view), names);
    }

    /** CREATE OR REPLACE VIEW may only add columns at the end. */
    static void requireSameColumns(Relation view, List<String> names, List<SqlType> types) {
        if (names.size() < view.columns().size()) {
            throw SqlState.INVALID_TABLE_DEFINITION.error("cannot drop columns from view");
        }
        for (int i = 0; i < view.columns().size(); i++) {
            Attribute old = view.columns().get(i);
            SqlType type = types.get(i);
            if (!old.name().equals(names.get(i))) {
                throw SqlState.INVALID_TABLE_DEFINITION
                        .error("cannot change name of view column \"%s\" to \"%s\"", old.name(), names.get(i))
                        .withHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.");
            }
            if (differ(old.type(), type)) {
                throw SqlState.INVALID_TABLE_DEFINITION.error(
                        "cannot change data type of view column \"%s\" from %s to %s",
                        old.name(), TypeText.format(old.type().onWire()), TypeText.format(type.onWire()));
            }
        }
    }

    /** An older release gave a computed numeric a precision that nobody declared. */
    private static boolean differ(SqlType old, SqlType type) {
        if (old.isOpaque() || type.isOpaque() || type.base() == BaseType.RECORD) {
            return false;
        }
        return old.base() != type.base()
                || old.isArray() != type.isArray()
                || (old.base() != BaseType.NUMERIC && old.modifier() != type.modifier());
    }

    /** Readers never wait for a writer, so CONCURRENTLY only brings its conditions. */
    void refresh(Definition.Refresh refresh) {
        Relation view =
                ddl.existing(refresh.name(), refresh.concurrently() ? LockMode.EXCLUSIVE : LockMode.ACCESS_EXCLUSIVE);
        if (view.kind() != Relation.Kind.MATERIALIZED_VIEW) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("\"%s\" is not a materialized view", view.name());
        }
        if (refresh.concurrently()) {
            requireConcurrent(view, refresh);
        }
        QualifiedName target = ddl.qualify(view);
        ddl.add("TRUNCATE $1", target);
        if (refresh.withData()) {
            fillAsOwner(view);
            ddl.then(target, (next, filled) -> filled.constraints().forEach(new Constraints(next, filled)::validate));
        }

        ddl.script().keep(target.record(), view.declared().materialized(refresh.withData()));
    }

    private static void requireConcurrent(Relation view, Definition.Refresh refresh) {
        if (!view.declared().traits().populated()) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "CONCURRENTLY cannot be used when the materialized view is not populated");
        }
        if (!refresh.withData()) {
            throw SqlState.SYNTAX_ERROR.error("CONCURRENTLY and WITH NO DATA options cannot be used together");
        }
        if (view.constraints().stream().noneMatch(Constraint::keysPlainColumns)) {
            throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                    .error("cannot refresh materialized view \"%s.%s\" concurrently", view.schema(), view.name())
                    .withHint(
                            "Create a unique index with no WHERE clause on one or more columns of the materialized view.");
        }
    }

    /** Invoker's views, policies and current_user must all see the owner, or its query would get the refresher's rights. */
    private void fillAsOwner(Relation view) {
        Rights rights = ddl.catalog().rights();
        Principal user = rights.current();
        Principal owner = rights.runnerOf(view);
        if (owner.name().equals(user.name())) {
            fill(view);
            return;
        }
        if (!user.owns(rights.on(view)) || rights.roles().find(owner.name()).isEmpty()) {
            if (owner.isRestricted()) {
                throw rights.on(view).notOwned();
            }
            fill(view);
            return;
        }
        AtomicReference<Runnable> resume = new AtomicReference<>();
        ddl.typing().clearance().runsAnothersQuery();
        ddl.script().thenRun(() -> resume.set(ddl.environment().backend().actAs(owner.name())));
        ddl.then(next -> new Views(next).fill(view));
        ddl.script().thenRun(() -> Objects.requireNonNull(resume.get()).run());
    }

    private void fill(Relation view) {
        StoredQuery query = ddl.typing().numerics().computing(Arithmetic.FAST, () -> StoredQuery.toFill(ddl, view));
        query.requirePopulated();
        ddl.add("INSERT INTO $1 SELECT * FROM ($2)", ddl.qualify(view), query.sqlFor(view));
        NumericPoints.afterFilling(ddl, ddl.qualify(view), true, (next, emptied) -> new Views(next).fill(emptied));
    }
}
