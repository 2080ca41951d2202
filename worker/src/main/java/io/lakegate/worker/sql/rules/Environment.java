package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.link.SqlLogin;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What translating a statement needs to know of the session that sent it. */
public interface Environment {
    /**
     * A table or view.
     *
     * @param sql how DuckDB's FROM clause names it
     * @param hidden columns that a name finds and a star does not
     * @param foreign whether only DuckDB knows it, so that its columns are found in any letter case
     */
    record Relation(Sql sql, List<SqlType.Field> columns, List<SqlType.Field> hidden, boolean foreign) {}

    /** The relation that a name of one to three parts means under the session's search path. */
    Optional<Relation> relation(List<String> name);

    /** A new one, for a translation that begins. */
    default Clearance clearance() {
        return new Clearance(() -> catalog().rights(), Clearance.Mode.CHECKED);
    }

    /** The relations that this SQL of DuckDB's names, itself or in the macros that it calls. */
    default List<RelationName> namedBy(String engineSql) {
        return List.of();
    }

    /** The names of a schema's macros. */
    default List<String> macrosIn(String schema) {
        return List.of();
    }

    default boolean hasMacro(List<String> name) {
        return false;
    }

    /** Whether a name means a macro of the lake that reads no table, at any depth. */
    default boolean isPlainMacro(List<String> name) {
        return false;
    }

    /** Has the gateway told of a user's new state or password, or with no state of its end, once the transaction commits. */
    void changeLogin(String id, @Nullable SqlLogin login);

    /** The columns that DuckDB would give this query, which does not run. Empty if DuckDB cannot bind it. */
    Optional<List<SqlType.Field>> describe(Sql query);

    /** The same with DuckDB's own types. None if DuckDB cannot bind it. */
    List<Layout.Column> engineColumns(Sql query);

    /** Runs a query of one text column that has no NULL, for a statement whose columns depend on the data. */
    List<String> texts(Sql query);

    /**
     * While translating, this makes the statement depend on the schema. A Java function gets the catalog of the statement
     * that runs it, and the session's connection is not used.
     */
    Catalog catalog();

    /** The relations that a view reads directly. */
    List<io.lakegate.worker.sql.schema.Relation> dependencies(io.lakegate.worker.sql.schema.Relation view);

    /** How DuckDB holds a table of the {@link #catalog}. */
    Layout layout(long table);

    /** The types of the table's columns that have been widened in place, so that older files hold a coarser type. */
    Set<BaseType> widenedTypes(io.lakegate.worker.sql.schema.Relation table);

    /** Fails if reading this relation would read a materialized view that has no data yet. */
    void requirePopulated(List<String> name);

    /** Makes the commit fail if another transaction has changed this table of the lake since this one's snapshot. */
    void requireUnchanged(long table);

    /**
     * Locks a relation until the transaction ends, and with any mode but ACCESS SHARE its name too. Returns true if the
     * {@link #catalog} is then no longer the same.
     */
    boolean lock(io.lakegate.worker.sql.schema.Relation relation, LockMode mode);

    /** The same for the name of a relation or a schema, which is given as the name of its record. */
    boolean lockName(String record, LockMode mode);

    /** Whether the lake has the schema of the records yet. */
    boolean hasRecordSchema();

    /** Runs DDL now, in a later stage of a definition. False if DuckDB's catalog refuses it, which does no harm. */
    boolean attempt(Sql statement);

    /** Whether the running statement is its transaction's only one. */
    boolean isAutocommit();

    /** Returns false if the work cannot wait, and so is left to the caller. */
    boolean defer(DeferredRebinding work);

    /** Does the work that was deferred, unless it can wait for this statement too. */
    void settleBefore(Source statement);

    /** What the catalog has of the relation that a statement writes. */
    Optional<io.lakegate.worker.sql.schema.Relation> table(List<String> name);

    /** The same at a snapshot, which is given by its id or its time. */
    Optional<io.lakegate.worker.sql.schema.Relation> tableAt(List<String> name, String point);

    /** The id of a snapshot that is given by its id or its time. */
    long snapshotAt(String point);

    /** Whether lakegate.snapshot makes the session read the past. */
    default boolean readsPast() {
        return false;
    }

    /** Gives the id of the snapshot that the statement reads. */
    Sql snapshot();

    /** DuckDB's name for the lake. */
    String alias();

    boolean enforcesKeys();

    boolean enforcesForeignKeys();

    /** Those of the {@link #catalog}, for a translation that stays good for as long as the schemas do. */
    default ConstraintList constraints() {
        return catalog().constraints();
    }

    /** The buffered rows that one of the worker's own statements reads by this name. No client's statement finds any. */
    default Optional<Relation> buffered(List<String> name) {
        return Optional.empty();
    }

    /** Fails if a row breaks the foreign key. It is for a later stage of a definition. */
    void validateForeignKey(long oid);

    /** Whether a write to the table has left a deferred constraint to be checked. */
    boolean hasDeferredChecks(io.lakegate.worker.sql.schema.Relation table);

    ValueStyle style();

    Backend backend();

    /** Throws if the statement has been cancelled. */
    default void checkInterrupt() {
        backend().checkInterrupt();
    }
}
