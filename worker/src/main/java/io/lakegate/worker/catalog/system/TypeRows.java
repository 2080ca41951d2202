package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.catalog.system.RowList.DEPEND_COLUMNS;
import static io.lakegate.worker.catalog.system.RowList.DESCRIPTION_COLUMNS;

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

    /** The columns of pg_type that a row type and an array type need. */
    private static final String DERIVED_COLUMNS =
            "oid typname typnamespace typowner typlen typtype typcategory typisdefined typdelim typrelid typelem"
                    + " typarray typinput typoutput typreceive typsend typalign typstorage typtypmod";

    /** Spreads the OIDs of labels, which need only differ from each other. */
    private static final long LABEL_STRIDE = 2_654_435_761L;

    private TypeRows() {}

    static void addTo(SystemSources sources) {
        source(
                sources,
                "pg_type",
                "oid typname typnamespace typowner typlen typbyval typtype typcategory typisdefined typdelim typelem"
                        + " typarray typinput typoutput typreceive typsend typalign typstorage typnotnull typbasetype"
                        + " typtypmod typndims typcollation typdefaultbin typdefault",
                TypeRows::scalar);
        source(
                sources,
                "pg_type",
                DERIVED_COLUMNS,
                (type, out) ->
                        derived(type, type.userType().oid(), type.userType().arrayOid(), true, out));
        RowList.forEach(sources, "pg_type", DERIVED_COLUMNS, RelationRows::own, (relation, out) -> {
            if (relation.kind().hasRowType()) {
                derived(relation, Oids.rowType(relation.oid()), Oids.arrayType(relation.oid()), false, out);
                derived(relation, Oids.rowType(relation.oid()), Oids.arrayType(relation.oid()), true, out);
            }
        });
        source(sources, "pg_enum", "oid enumtypid enumsortorder enumlabel", TypeRows::labels);
        source(
                sources,
                "pg_constraint",
                "oid conname connamespace contype convalidated contypid confupdtype confdeltype confmatchtype conislocal"
                        + " conbin",
                TypeRows::checks);
        source(sources, "pg_description", DESCRIPTION_COLUMNS, (type, out) -> {
            if (type.declared().comment() != null) {
                out.add(type.userType().oid(), PG_TYPE, 0, type.declared().comment());
            }
        });
        source(sources, "pg_depend", DEPEND_COLUMNS, (type, out) -> {
            UserType own = type.userType();
            out.add(PG_TYPE, own.oid(), 0, PG_NAMESPACE, type.namespace(), 0, "n");
            out.add(PG_TYPE, own.arrayOid(), 0, PG_TYPE, own.oid(), 0, "i");
        });
    }

    private static void source(SystemSources sources, String name, String columns, BiConsumer<Relation, RowList> rows) {
        RowList.forEach(sources, name, columns, catalog -> catalog.schemas().types(), rows);
    }

    private static void scalar(Relation type, RowList out) {
        UserType own = type.userType();
        Attribute value = type.columns().getFirst();
        SqlType base = own.domain() ? value.type() : type.asEnum();
        long[] io = own.domain() ? DOMAIN_IO : ENUM_IO;
        int length = base.onWire().length();
        out.add(
                own.oid(),
                type.name(),
                type.namespace(),
                type.owner(),
                length,
                length > 0 && length <= Long.BYTES,
                own.domain() ? "d" : "e",
                base.element().isEnum() && !base.isArray() ? "E" : String.valueOf(Conversions.category(base.name())),
                true,
                ",",
                0,
                own.arrayOid(),
                io[0],
                io[1],
                io[2],
                io[3],
                ColumnRows.alignment(base),
                ColumnRows.storage(base),
                value.notNull(),
                own.domain() ? base.onWire().oid() : 0,
                base.modifier(),
                base.dimensions(),
                ColumnRows.collation(base),
                value.defaultText(),
                value.defaultText());
    }

    /** The array type of a relation or a type, or else a relation's row type. */
    private static void derived(Relation owner, long element, long array, boolean isArray, RowList out) {
        long[] io = isArray ? ARRAY_IO : RECORD_IO;
        out.add(
                isArray ? array : element,
                (isArray ? "_" : "") + owner.name(),
                owner.namespace(),
                owner.owner(),
                -1,
                isArray ? "b" : "c",
                isArray ? "A" : "C",
                true,
                ",",
                isArray ? 0 : owner.oid(),
                isArray ? element : 0,
                isArray ? 0 : array,
                io[0],
                io[1],
                io[2],
                io[3],
                owner.kind() == Relation.Kind.TYPE ? "i" : "d",
                "x",
                -1);
    }

    private static void labels(Relation type, RowList out) {
        UserType own = type.userType();
        int position = 0;
        for (String label : own.labels()) {
            position++;
            out.add((own.oid() + position * LABEL_STRIDE) % Integer.MAX_VALUE, own.oid(), position, label);
        }
    }

    private static void checks(Relation domain, RowList out) {
        for (Constraint check : domain.declared().constraints()) {
            out.add(
                    Oids.constraint(check.oid()),
                    check.name(),
                    domain.namespace(),
                    "c",
                    check.status().validated(),
                    domain.userType().oid(),
                    " ",
                    " ",
                    " ",
                    true,
                    TypeText.condition(check, false));
        }
    }
}
