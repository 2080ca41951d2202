package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.SCHEMAS;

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

/** What the system tables say of enum types and domains. */
final class TypeRows {
    private static final long PG_TYPE = SystemRelations.oid("pg_type");
    private static final long PG_NAMESPACE = SystemRelations.oid("pg_namespace");

    // The OIDs of PostgreSQL's functions for input, output, receive and send.
    private static final long[] ENUM_IO = {3506, 3507, 3532, 3533};
    private static final long[] DOMAIN_IO = {2597, 0, 2598, 0};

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
                (type, out) -> {
                    scalar(type, out);
                    array(type, out);
                });
        source(sources, "pg_enum", "oid enumtypid enumsortorder enumlabel", TypeRows::labels);
        source(
                sources,
                "pg_constraint",
                "oid conname connamespace contype convalidated contypid confupdtype confdeltype confmatchtype conislocal"
                        + " conbin",
                TypeRows::checks);
        source(sources, "pg_description", "objoid classoid objsubid description", (type, out) -> {
            if (type.declared().comment() != null) {
                out.add(type.userType().oid(), PG_TYPE, 0, type.declared().comment());
            }
        });
        source(sources, "pg_depend", "classid objid objsubid refclassid refobjid refobjsubid deptype", (type, out) -> {
            out.add(PG_TYPE, type.userType().oid(), 0, PG_NAMESPACE, type.namespace(), 0, "n");
            out.add(
                    PG_TYPE,
                    type.userType().arrayOid(),
                    0,
                    PG_TYPE,
                    type.userType().oid(),
                    0,
                    "i");
        });
    }

    private static void source(SystemSources sources, String name, String columns, BiConsumer<Relation, RowList> rows) {
        RowList.source(
                sources,
                name,
                columns,
                SCHEMAS,
                (catalog, out) -> catalog.schemas().types().forEach(type -> rows.accept(type, out)));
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

    private static void array(Relation type, RowList out) {
        long[] io = RelationRows.ARRAY_IO;
        out.add(
                type.userType().arrayOid(),
                "_" + type.name(),
                type.namespace(),
                type.owner(),
                -1,
                false,
                "b",
                "A",
                true,
                ",",
                type.userType().oid(),
                0,
                io[0],
                io[1],
                io[2],
                io[3],
                "i",
                "x",
                false,
                0,
                -1,
                0,
                0,
                null,
                null);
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
