package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.catalog.system.ColumnRows.TABLEOID;
import static io.lakegate.worker.catalog.system.ColumnRows.XMIN;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.catalog.SessionCatalog;
import io.lakegate.worker.catalog.StoredTypes;
import io.lakegate.worker.catalog.SystemRelations;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.TableFunction;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table function through which DuckDB reads a system relation. */
final class SystemScan {
    /** Views in lakes hold this name. */
    static final String FUNCTION = "pg_lakegate_rows";

    private static final long FROZEN_TRANSACTION = 2;

    private record Granted(ForToday<RowSet> rows) {}

    private static final Relation.Content COPIES = new Relation.Content(
            List.of(
                    ColumnRows.column(1, "schema_name", BaseType.TEXT),
                    ColumnRows.column(2, "table_name", BaseType.TEXT),
                    ColumnRows.column(3, "snapshot_id", BaseType.INT8),
                    ColumnRows.column(4, "bytes", BaseType.INT8),
                    ColumnRows.column(5, "hits", BaseType.INT8)),
            null,
            List.of());
    private static final Relation TABLE_CACHE = new Relation(
            0, 0, "lakegate", "table_cache", Relation.Kind.VIEW, Relation.Origin.SYSTEM, null, () -> COPIES);

    private SystemScan() {}

    /** @param session null on a connection of Lakegate's own, which may bind the function and not run it */
    static TableFunction.Table bind(String name, @Nullable SessionCatalog session) {
        int dot = name.indexOf('.');
        Relation relation = SystemRelations.SCHEMAS
                .namespace(name.substring(0, Math.max(dot, 0)))
                .map(schema -> schema.relations().get(name.substring(dot + 1)))
                .or(() -> Stream.of(RecentQueries.RELATION, TABLE_CACHE)
                        .filter(own -> name.equals("lakegate." + own.name()))
                        .findFirst())
                .orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_TABLE, "relation", name));
        List<Attribute> columns = new ArrayList<>(relation.columns());
        columns.addAll(hidden(relation));
        List<DuckType.Field> fields = columns.stream()
                .map(column -> new DuckType.Field(column.name(), StoredTypes.engineType(column.type())))
                .toList();
        return new TableFunction.Table(fields, session == null ? 1 : estimate(relation, session), wanted -> {
            if (session == null) {
                throw SqlState.FEATURE_NOT_SUPPORTED.error(name + " can be read only in a session");
            }
            return scan(relation, wanted.stream().map(columns::get).toList(), session);
        });
    }

    /** The columns that a star leaves out. Lakegate's own are for the queries of the system's views, and lakes hold them. */
    static List<Attribute> hidden(Relation relation) {
        if (relation.kind() != Relation.Kind.TABLE) {
            return List.of();
        }
        return switch (relation.name()) {
            case "pg_class" -> List.of(TABLEOID, XMIN, own("lakegate_access", BaseType.TEXT));
            case "pg_sequence" ->
                List.of(TABLEOID, XMIN, own("lakegate_table", BaseType.OID), own("lakegate_column", BaseType.NAME));
            default -> List.of(TABLEOID, XMIN);
        };
    }

    private static Attribute own(String name, BaseType type) {
        return Attribute.of(0, name, SqlType.of(type), false);
    }

    /** Enough for DuckDB to choose which side of a join to build. */
    private static long estimate(Relation relation, SessionCatalog session) {
        long relations = session.last().relations().size();
        return switch (relation.name()) {
            case "pg_attribute" -> 20 * relations;
            case "pg_class", "pg_type", "pg_depend" -> 2 * relations;
            case "pg_proc" -> 3000;
            default -> 20;
        };
    }

    private static List<TableFunction.Slice> scan(Relation relation, List<Attribute> columns, SessionCatalog session) {
        Catalog catalog = session.last();
        return Stream.of(SystemCatalog.SOURCES, session.ownSources())
                .flatMap(sources -> sources.rowsOf(relation).stream())
                .flatMap(source ->
                        rows(source, catalog).scan(columns, catalog, column -> absent(relation, column)).stream())
                .toList();
    }

    private static RowSet rows(SystemSources.Rows source, Catalog catalog) {
        Supplier<RowSet> rows = () -> new RowSet(source.table().apply(catalog));
        return switch (source.lifetime()) {
            case FIXED -> SystemRelations.SCHEMAS.derive(source, RowSet.class, rows);
            case SCHEMAS -> catalog.schemas().derive(source, RowSet.class, rows);
            case GRANTS ->
                catalog.schemas()
                        .derive(source, Granted.class, () -> new Granted(new ForToday<>()))
                        .rows()
                        .get(catalog, rows);
            case STATEMENT -> rows.get();
        };
    }

    private static @Nullable Object absent(Relation relation, Attribute column) {
        if (column.number() < 0) {
            return column.equals(TABLEOID) ? relation.oid() : FROZEN_TRANSACTION;
        }
        if (!column.notNull()) {
            return null;
        }
        return switch (StoredTypes.engineType(column.type()).id()) {
            case VARCHAR, LIST -> "";
            case BOOLEAN -> false;
            default -> 0;
        };
    }
}
