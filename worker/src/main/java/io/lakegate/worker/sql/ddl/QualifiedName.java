package io.lakegate.worker.sql.ddl;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Catalog;
import java.util.List;

/** Where a table or view is, or is to be. */
record QualifiedName(String alias, String schema, String name) implements Fragment {
    boolean isTemporary() {
        return schema.equals(Catalog.TEMPORARY_SCHEMA);
    }

    QualifiedName named(String other) {
        return new QualifiedName(alias, schema, other);
    }

    /** Always three parts, because DuckDB cannot tell a schema from a database of the same name. */
    @Override
    public Sql sql() {
        return isTemporary() ? Sql.of("temp.main.$1", Sql.name(name)) : Sql.name(List.of(alias, schema, name));
    }

    /** Its name in PostgreSQL's SQL. */
    Sql inPostgres() {
        return Sql.name(List.of(isTemporary() ? "pg_temp" : schema, name));
    }

    /** What follows CREATE. */
    Sql created(@CompileTimeConstant String object) {
        Sql kind = Sql.of(object);
        return isTemporary() ? Sql.of("TEMP $1 $2", kind, Sql.name(name)) : Sql.of("$1 $2", kind, sql());
    }

    /** The view that keeps its declarations. */
    QualifiedName record() {
        return isTemporary()
                ? named(Declarations.TEMPORARY_PREFIX + name)
                : new QualifiedName(alias, Declarations.SCHEMA, Declarations.viewName(schema, name));
    }
}
