package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import java.util.Map;

/** RENAME TO and SET SCHEMA. The views that read a relation follow it. */
public final class Renames {
    private Renames() {}

    static void rename(DdlContext ddl, Relation relation, String name) {
        QualifiedName from = ddl.qualify(relation);
        QualifiedName to = from.named(name);
        if ((!name.equalsIgnoreCase(from.name()) || to.equals(from))
                && ddl.occupant(to).isPresent()) {
            throw SqlState.DUPLICATE_TABLE.error(DdlContext.taken(name));
        }
        if (!to.isTemporary()) {
            ddl.requireMayCreateIn(ddl.access().schema(to.schema()));
        }
        move(ddl, relation, to);
    }

    static void setSchema(DdlContext ddl, Relation relation, String schema) {
        if (relation.origin() == Relation.Origin.TEMPORARY || schema.startsWith("pg_temp")) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("cannot move objects into or out of temporary schemas");
        }
        ddl.requireMayCreateIn(ddl.catalog()
                .namespace(schema)
                .orElseThrow(() -> SqlException.missing(SqlState.INVALID_SCHEMA_NAME, "schema", schema)));
        if (schema.equals(relation.schema())) {
            return;
        }
        QualifiedName to = new QualifiedName(ddl.alias(), schema, relation.name());
        requireRoom(ddl.occupant(to).isPresent(), to.name(), schema);
        // A table's indexes move with it, and need their names in the other schema.
        for (Constraint constraint : relation.constraints()) {
            requireRoom(
                    constraint.index() != null && ddl.isTaken(schema, constraint.name()), constraint.name(), schema);
        }
        move(ddl, relation, to);
    }

    private static void requireRoom(boolean taken, String name, String schema) {
        if (taken) {
            throw SqlState.DUPLICATE_TABLE.error("relation \"%s\" already exists in schema \"%s\"", name, schema);
        }
    }

    private static void move(DdlContext ddl, Relation relation, QualifiedName to) {
        if (relation.kind() == Relation.Kind.SEQUENCE) {
            new SequenceDefinitions(ddl).move(relation, to);
            return;
        }
        ScriptBuilder script = ddl.script();
        QualifiedName from = ddl.qualify(relation);
        script.keep(from.record(), Declarations.NONE);
        if (from.schema().equals(to.schema()) && isSafeToRename(relation)) {
            ddl.add("ALTER $1 $2 RENAME TO $3", DdlContext.engineKind(relation), from, Sql.name(to.name()));
            script.keep(to.record(), ddl.declarations(relation));
        } else if (relation.kind().isStored()) {
            TableRewrites.copy(ddl, relation, to, Map.of());
            script.keep(to.record(), ddl.declarations(relation));
        } else {
            new Views(ddl).move(relation, to);
        }
        new OwnedSequences(ddl).moved(from, to);
        new DependentViews(ddl).followMove(relation, to);
        PolicyConditions.follow(ddl, relation, to, Map.of());
    }

    /**
     * If a transaction alters a committed table and then renames it, DuckLake commits the table twice, and the lake can
     * no longer be read.
     */
    static boolean isSafeToRename(Relation relation) {
        return relation.changes().isEmpty()
                || relation.origin() == Relation.Origin.TEMPORARY
                || (relation.kind().isStored() && Oids.isOfSession(relation.oid()));
    }

    /** DuckLake cannot rename a schema, so all that is in it moves to a new one. */
    static void renameSchema(DdlContext ddl, Namespace schema, String name) {
        DdlContext.standalone(schema).forEach(ddl::requireSeesAllRows);
        ddl.locks().schema(schema.name(), LockMode.ACCESS_EXCLUSIVE);
        DdlContext.standalone(schema).forEach(relation -> ddl.locks().relation(relation, LockMode.ACCESS_EXCLUSIVE));
        Sql to = Sql.name(name);
        ddl.require(ddl.catalog().rights().onDatabase(), Privilege.CREATE);
        ddl.thenDefine("CREATE SCHEMA $1", to);
        Access access = schema.access()
                .withGrants(
                        schema.oid() == Oids.PUBLIC
                                ? ddl.catalog().rights().on(schema).grants()
                                : schema.access().grants());
        ddl.then(next -> next.access()
                .keep(
                        Declarations.viewName(name),
                        Declarations.NONE.withComment(schema.comment()).withAccess(access)));
        for (Relation relation : DdlContext.standalone(schema)) {
            Sql kind = Sql.word(relation.kind().noun());
            ddl.thenDefine(
                    "ALTER $1 $2 SET SCHEMA $3", kind, ddl.qualify(relation).inPostgres(), to);
        }
        ddl.thenDefine("DROP SCHEMA $1", Sql.name(schema.name()));
    }

    /** For a statement that DuckDB gets as it was written. */
    public static void requireSafeRename(Source source, Environment environment) {
        StatementHead head = StatementHead.of(source);
        TokenCursor in = new TokenCursor(source);
        in.moveTo(head.end());
        if (!head.verb().equals("alter") || head.target().isEmpty() || !in.at("rename", "to")) {
            return;
        }
        String name = head.target().getLast();
        if (environment.catalog().relations().stream()
                .anyMatch(relation -> relation.name().equalsIgnoreCase(name) && !isSafeToRename(relation))) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("DuckLake cannot rename \"%s\" in the transaction that has altered it", name)
                    .withHint("Commit first, or rename it with lakegate.dialect = postgres.");
        }
    }
}
