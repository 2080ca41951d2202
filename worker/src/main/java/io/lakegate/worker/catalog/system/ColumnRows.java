package io.lakegate.worker.catalog.system;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rows of pg_attribute and pg_attrdef. */
final class ColumnRows {
    static final Attribute TABLEOID = column(-6, "tableoid", BaseType.OID);
    static final Attribute XMIN = column(-2, "xmin", BaseType.XID);

    /** A large lake has very many of these rows, so each is made in one piece. */
    private static final String COLUMNS = "attrelid attname atttypid attstattarget attlen attnum attndims attcacheoff"
            + " atttypmod attbyval attalign attstorage attnotnull atthasdef attisdropped attislocal attcollation"
            + " attidentity attgenerated attacl";

    private static final RowSet.Granted NO_GRANTS = new RowSet.Granted(_ -> null);

    private static final long DEFAULT_COLLATION = 100;
    private static final long C_COLLATION = 950;

    /** Spreads the OIDs of defaults, which need only differ from each other. */
    private static final long DEFAULT_STRIDE = 2_654_435_761L;

    private static final List<Attribute> HIDDEN = List.of(
            TABLEOID,
            column(-5, "cmax", BaseType.CID),
            column(-4, "xmax", BaseType.XID),
            column(-3, "cmin", BaseType.CID),
            XMIN,
            column(-1, "ctid", BaseType.TID));

    private ColumnRows() {}

    static Attribute column(int number, String name, BaseType type) {
        return Attribute.of(number, name, SqlType.of(type), true);
    }

    static void attributes(Relation relation, RowList out) {
        Long oid = relation.oid();
        if (relation.kind().isStored() || relation.kind() == Relation.Kind.SEQUENCE) {
            HIDDEN.forEach(column -> attribute(oid, column, NO_GRANTS, out));
        }
        int next = 1;
        for (Attribute column : relation.columns()) {
            for (; next < column.number(); next++) {
                String name = "........pg.dropped." + next + "........";
                out.add(
                        COLUMNS, oid, name, 0, 0, -1, next, 0, -1, -1, false, "i", "x", false, false, true, true, 0, "",
                        "", NO_GRANTS);
            }
            attribute(oid, column, new RowSet.Granted(rights -> grants(rights, relation, column)), out);
            next++;
        }
    }

    private static @Nullable List<String> grants(Rights rights, Relation relation, Attribute column) {
        return AccessRows.items(rights.on(relation).access().columns().get(column.name()));
    }

    private static void attribute(Long relation, Attribute column, RowSet.Granted grants, RowList out) {
        SqlType type = column.shown();
        int length = type.onWire().length();
        out.add(
                COLUMNS,
                relation,
                column.name(),
                column.domain() != 0 ? column.domain() : type.onWire().oid(),
                column.number() < 0 ? 0 : -1,
                length,
                column.number(),
                type.dimensions(),
                -1,
                column.domain() != 0 ? -1 : type.modifier(),
                length == 1 || length == 2 || length == 4 || length == 8,
                alignment(type),
                storage(type),
                column.notNull(),
                column.defaultText() != null,
                false,
                true,
                collation(type),
                switch (column.identity()) {
                    case NONE -> "";
                    case ALWAYS -> "a";
                    case BY_DEFAULT -> "d";
                },
                column.generated() ? "s" : "",
                grants);
    }

    static String storage(SqlType type) {
        return type.onWire().length() > 0 ? "p" : type.is(BaseType.NUMERIC) ? "m" : "x";
    }

    static long collation(SqlType type) {
        return switch (type.base()) {
            case TEXT, VARCHAR, BPCHAR -> type.hasLabels() ? 0 : DEFAULT_COLLATION;
            case NAME -> C_COLLATION;
            default -> 0L;
        };
    }

    static String alignment(SqlType type) {
        return switch (type.base()) {
            case INT8, FLOAT8, TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL, RECORD, PG_LSN -> "d";
            case BOOL, CHAR, NAME, UUID -> type.isArray() ? "i" : "c";
            case INT2, TID -> type.isArray() ? "i" : "s";
            default -> "i";
        };
    }

    static long defaultOid(Relation relation, Attribute column) {
        return (relation.oid() + column.number() * DEFAULT_STRIDE) % Integer.MAX_VALUE;
    }

    static void defaults(Relation relation, RowList out) {
        if (relation.kind() == Relation.Kind.TABLE && relation.origin() != Relation.Origin.DELTA) {
            for (Attribute column : relation.columns()) {
                if (column.defaultText() != null) {
                    out.add("oid adrelid", defaultOid(relation, column), relation.oid())
                            .and("adnum adbin", column.number(), column.defaultText());
                }
            }
        }
    }
}
