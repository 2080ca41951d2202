package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.catalog.system.RowList.DEPENDS;

import io.lakegate.worker.catalog.SystemRelations;
import io.lakegate.worker.sql.builtin.system.TypeText;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.UserType;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.function.BiConsumer;

/** What the system tables say of enum types, domains and the row types of relations. */
final class TypeRows {
    private static final long PG_TYPE = SystemRelations.oid("pg_type");
    private static final long PG_NAMESPACE = SystemRelations.oid("pg_namespace");

    // The OIDs of PostgreSQL's functions for input, output, receive and send.
    private static final long[] ENUM_IO = {3506, 3507, 3532, 3533};
    private static final long[] DOMAIN_IO = {2597, 0, 2598, 0};
    private static final long[] RECORD_IO = {2290, 2291, 2402, 2403};
    private static final long[] ARRAY_IO = {750, 751, 2400, 2401};

    /** Spreads the OIDs of labels, which need only differ from each other. */
    private static final long LABEL_STRIDE = 2_654_435_761L;

    private TypeRows() {}

    static void addTo(SystemSources sources) {
        source(sources, "pg_type", TypeRows::scalar);
        source(sources, "pg_type", (type, out) -> {
            derived(type, type.userType().oid(), type.userType().arrayOid(), true, out);
        });
        RowList.forEach(sources, "pg_type", RelationRows::own, (relation, out) -> {
            if (relation.kind().hasRowType()) {
                derived(relation, Oids.rowType(relation.oid()), Oids.arrayType(relation.oid()), false, out);
                derived(relation, Oids.rowType(relation.oid()), Oids.arrayType(relation.oid()), true, out);
            }
        });
        source(sources, "pg_enum", TypeRows::labels);
        source(sources, "pg_constraint", TypeRows::checks);
        source(sources, "pg_description", (type, out) -> {
            out.comment(type.userType().oid(), PG_TYPE, 0, type.declared().comment());
        });
        source(sources, "pg_depend", (type, out) -> {
            UserType own = type.userType();
            out.add(DEPENDS, PG_TYPE, own.oid(), 0, PG_NAMESPACE, type.namespace(), 0, "n");
            out.add(DEPENDS, PG_TYPE, own.arrayOid(), 0, PG_TYPE, own.oid(), 0, "i");
        });
    }

    private static void source(SystemSources sources, String name, BiConsumer<Relation, RowList> rows) {
        RowList.forEach(sources, name, catalog -> catalog.schemas().types(), rows);
    }

    private static void scalar(Relation type, RowList out) {
        UserType own = type.userType();
        Attribute value = type.columns().getFirst();
        SqlType base = own.domain() ? value.type() : type.asEnum();
        long[] io = own.domain() ? DOMAIN_IO : ENUM_IO;
        int length = base.onWire().length();
        boolean isEnum = base.element().isEnum() && !base.isArray();
        out.add("oid typname typnamespace typowner", own.oid(), type.name(), type.namespace(), AccessRows.owner(type))
                .and("typacl", AccessRows.grants(type))
                .and("typtype", own.domain() ? "d" : "e")
                .and("typbasetype", own.domain() ? base.onWire().oid() : 0)
                .and("typcategory", isEnum ? "E" : String.valueOf(Conversions.category(base.name())))
                .and("typlen typbyval", length, length > 0 && length <= Long.BYTES)
                .and("typisdefined typdelim typelem typarray", true, ",", 0, own.arrayOid())
                .and("typinput typoutput typreceive typsend", io[0], io[1], io[2], io[3])
                .and("typalign typstorage", ColumnRows.alignment(base), ColumnRows.storage(base))
                .and("typtypmod typndims typcollation", base.modifier(), base.dimensions(), ColumnRows.collation(base))
                .and("typnotnull typdefaultbin typdefault", value.notNull(), value.defaultText(), value.defaultText());
    }

    /** The array type of a relation or a type, or else a relation's row type. */
    private static void derived(Relation owner, long element, long array, boolean isArray, RowList out) {
        long[] io = isArray ? ARRAY_IO : RECORD_IO;
        out.add("oid typname", isArray ? array : element, (isArray ? "_" : "") + owner.name())
                .and(
                        "typnamespace typowner typisdefined typdelim",
                        owner.namespace(),
                        AccessRows.owner(owner),
                        true,
                        ",")
                .and("typtype typcategory", isArray ? "b" : "c", isArray ? "A" : "C")
                .and("typrelid typelem typarray", isArray ? 0 : owner.oid(), isArray ? element : 0, isArray ? 0 : array)
                .and("typinput typoutput typreceive typsend", io[0], io[1], io[2], io[3])
                .and("typlen typtypmod", -1, -1)
                .and("typalign typstorage", owner.kind() == Relation.Kind.TYPE ? "i" : "d", "x");
    }

    private static void labels(Relation type, RowList out) {
        UserType own = type.userType();
        int position = 0;
        for (String label : own.labels()) {
            position++;
            long oid = (own.oid() + position * LABEL_STRIDE) % Integer.MAX_VALUE;
            out.add("oid enumtypid enumsortorder enumlabel", oid, own.oid(), position, label);
        }
    }

    private static void checks(Relation domain, RowList out) {
        for (Constraint check : domain.declared().constraints()) {
            out.add("oid conname connamespace", Oids.constraint(check.oid()), check.name(), domain.namespace())
                    .and("contype contypid conbin", "c", domain.userType().oid(), TypeText.condition(check, false))
                    .and("convalidated conislocal", check.status().validated(), true)
                    .and("confupdtype confdeltype confmatchtype", " ", " ", " ");
        }
    }
}
