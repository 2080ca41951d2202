package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.schema.Attribute;

/** Something that a table requires of the rows that are written to it. Every switch over these is exhaustive. */
public sealed interface TableRule {
    /** The column has a default or is an identity column. A domain's default belongs to {@link Domain}. */
    record Default(Attribute column) implements TableRule {}

    record Generated(Attribute column) implements TableRule {}

    /** The column's type says more than DuckDB's does, such as a length or an enum's labels. */
    record DeclaredType(Attribute column) implements TableRule {}

    /** The column's type has values that a Parquet file would change. */
    record ParquetLimit(Attribute column) implements TableRule {}

    /** The column is a numeric with no declared scale, and so must not round a value. */
    record PlainNumeric(Attribute column) implements TableRule {}

    record Domain(Attribute column) implements TableRule {}

    /** @param inEngine whether DuckDB is sure to know of it, and so refuses a NULL by itself */
    record NotNull(Attribute column, boolean inEngine) implements TableRule {}

    record Check(Constraint constraint) implements TableRule {}

    /** What a policy, or a view's CHECK OPTION, requires of the rows that this statement inserts or updates. */
    record Guard(RowChange.Action action, RowCheck check) implements TableRule {}

    record Unique(Constraint constraint) implements TableRule {}

    /** A rule that is applied once the statement has written all of its rows, as PostgreSQL's triggers are. */
    sealed interface Triggered extends TableRule {}

    /** Says when a {@link Unique} is checked. Until then, the table may have a key twice. */
    record Deferrable(Constraint key) implements Triggered {}

    sealed interface ForeignKeyEnd extends Triggered {
        ForeignKey key();
    }

    /** The table is the key's child. */
    record References(ForeignKey key) implements ForeignKeyEnd {}

    /** The table is the key's parent. */
    record Referenced(ForeignKey key) implements ForeignKeyEnd {}
}
