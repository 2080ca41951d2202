package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.SCHEMAS;

import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.families.system.SequenceNames;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.List;

/** What the system tables say of sequences. */
final class SequenceRows {
    private static final long PG_CLASS = SystemRelations.oid("pg_class");
    private static final long PG_ATTRDEF = SystemRelations.oid("pg_attrdef");

    private SequenceRows() {}

    static void addTo(SystemSources sources) {
        RowList.source(
                sources,
                "pg_sequence",
                "seqrelid seqtypid seqstart seqincrement seqmax seqmin seqcache seqcycle",
                SCHEMAS,
                (catalog, out) -> Sequences.of(catalog).all().forEach(sequence -> options(sequence, out)));
        RowList.source(
                sources,
                "pg_depend",
                "classid objid objsubid refclassid refobjid refobjsubid deptype",
                SCHEMAS,
                (catalog, out) -> {
                    List<Relation> sequences = Sequences.of(catalog).all();
                    sequences.forEach(sequence -> owner(catalog, sequence, out));
                    if (!sequences.isEmpty()) {
                        catalog.relations().forEach(table -> defaults(catalog, table, out));
                    }
                });
    }

    private static void options(Relation relation, RowList out) {
        Sequence.Options options = Sequences.definition(relation).options();
        out.add(
                relation.oid(),
                options.sqlType().base().oid(),
                options.start(),
                options.increment(),
                options.maximum(),
                options.minimum(),
                options.cache(),
                options.cycle());
    }

    private static void owner(Catalog catalog, Relation sequence, RowList out) {
        Sequence.Owner owner = Sequences.definition(sequence).owner();
        if (owner != null) {
            String type = owner.identity() ? "i" : "a";
            catalog.relation(List.of(sequence.schema(), owner.table())).ifPresent(table -> table.column(owner.column())
                    .ifPresent(column ->
                            out.add(PG_CLASS, sequence.oid(), 0, PG_CLASS, table.oid(), column.number(), type)));
        }
    }

    private static void defaults(Catalog catalog, Relation table, RowList out) {
        if (table.kind() != Relation.Kind.TABLE || table.origin() == Relation.Origin.DELTA) {
            return;
        }
        for (Attribute column : table.columns()) {
            if (column.defaultText() != null) {
                for (Relation used : SequenceNames.usedBy(catalog, column.defaultText())) {
                    out.add(PG_ATTRDEF, ColumnRows.defaultOid(table, column), 0, PG_CLASS, used.oid(), 0, "n");
                }
            }
        }
    }
}
