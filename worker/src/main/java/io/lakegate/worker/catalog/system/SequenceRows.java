package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.catalog.system.RowList.DEPENDS;
import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.SCHEMAS;

import io.lakegate.worker.catalog.SystemRelations;
import io.lakegate.worker.sql.builtin.system.SequenceNames;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What the system tables say of sequences. */
final class SequenceRows {
    private static final long PG_CLASS = SystemRelations.oid("pg_class");
    private static final long PG_ATTRDEF = SystemRelations.oid("pg_attrdef");

    private SequenceRows() {}

    static void addTo(SystemSources sources) {
        RowList.source(sources, "pg_sequence", SCHEMAS, (catalog, out) -> {
            Sequences sequences = Sequences.of(catalog);
            Map<Long, Relation> tables = new HashMap<>();
            catalog.relations()
                    .forEach(table -> sequences.ownedBy(table.schema(), table.name()).stream()
                            .filter(sequence -> Sequences.definition(sequence).isIdentity())
                            .forEach(sequence -> tables.put(sequence.oid(), table)));
            for (Relation sequence : sequences.all()) {
                Optional<Relation> table = Optional.ofNullable(tables.get(sequence.oid()));
                Optional<Attribute> column = table.flatMap(found -> sequences.owningColumn(found, sequence));
                options(sequence, out);
                // These lead from an identity column to its sequence more quickly than pg_depend does.
                out.and(
                        "lakegate_table lakegate_column",
                        table.map(Relation::oid).orElse(null),
                        column.map(Attribute::name).orElse(null));
            }
        });
        RowList.source(sources, "pg_depend", SCHEMAS, (catalog, out) -> {
            for (Relation table : catalog.relations()) {
                owned(Sequences.of(catalog), table, out);
                defaults(catalog, table, out);
            }
        });
    }

    private static void options(Relation relation, RowList out) {
        Sequence.Options options = Sequences.definition(relation).options();
        out.add("seqrelid seqtypid", relation.oid(), options.sqlType().base().oid())
                .and("seqstart seqincrement", options.start(), options.increment())
                .and("seqmax seqmin", options.maximum(), options.minimum())
                .and("seqcache seqcycle", options.cache(), options.cycle());
    }

    private static void owned(Sequences sequences, Relation table, RowList out) {
        for (Relation sequence : sequences.ownedBy(table.schema(), table.name())) {
            String type = Sequences.definition(sequence).isIdentity() ? "i" : "a";
            sequences.owningColumn(table, sequence).ifPresent(column -> {
                out.add(DEPENDS, PG_CLASS, sequence.oid(), 0, PG_CLASS, table.oid(), column.number(), type);
            });
        }
    }

    private static void defaults(Catalog catalog, Relation table, RowList out) {
        if (table.kind() != Relation.Kind.TABLE || table.origin() == Relation.Origin.DELTA) {
            return;
        }
        for (Attribute column : table.columns()) {
            if (column.defaultText() != null) {
                long oid = ColumnRows.defaultOid(table, column);
                out.add(DEPENDS, PG_ATTRDEF, oid, 0, PG_CLASS, table.oid(), column.number(), "a");
                for (Relation used : SequenceNames.usedBy(catalog, column.defaultText())) {
                    out.add(DEPENDS, PG_ATTRDEF, oid, 0, PG_CLASS, used.oid(), 0, "n");
                }
            }
        }
    }
}
