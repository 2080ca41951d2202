package io.lakegate.worker.sql.builtin.system;

import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The rows of a reference table whose first two columns are an OID and a name. They are read when first needed. */
final class BuiltIns {
    static final BuiltIns TYPES = new BuiltIns(ReferenceTable.PG_TYPE);
    static final BuiltIns FUNCTIONS = new BuiltIns(ReferenceTable.PG_PROC);
    static final BuiltIns OPERATORS = new BuiltIns(ReferenceTable.PG_OPERATOR);
    static final BuiltIns COLLATIONS = new BuiltIns(ReferenceTable.PG_COLLATION);
    static final BuiltIns LANGUAGES = new BuiltIns(ReferenceTable.PG_LANGUAGE);
    static final BuiltIns OPERATOR_CLASSES = new BuiltIns(ReferenceTable.PG_OPCLASS);
    static final BuiltIns OPERATOR_FAMILIES = new BuiltIns(ReferenceTable.PG_OPFAMILY);

    private final Lazy<Map<Long, Row>> byOid;
    private final Lazy<Map<String, List<Row>>> byName;

    /** A field goes by its name in the system relation. */
    record Row(List<String> columns, List<String> fields) {
        long oid() {
            return Long.parseLong(fields.getFirst());
        }

        String name() {
            return fields.get(1);
        }

        /** For a type, function, operator or collation. */
        long namespace() {
            return Long.parseLong(fields.get(2));
        }

        String text(String column) {
            return fields.get(columns.indexOf(column));
        }

        long number(String column) {
            return Long.parseLong(text(column));
        }
    }

    private BuiltIns(ReferenceTable table) {
        byOid = new Lazy<>(() -> {
            List<String> columns = FixedRows.columnsOf(table);
            return table.rows().stream()
                    .map(fields -> new Row(columns, Arrays.asList(fields)))
                    .collect(Collectors.toMap(Row::oid, row -> row));
        });
        byName = new Lazy<>(() -> byOid.get().values().stream().collect(Collectors.groupingBy(Row::name)));
    }

    Optional<Row> withOid(long oid) {
        return Optional.ofNullable(byOid.get().get(oid));
    }

    List<Row> named(String name) {
        return byName.get().getOrDefault(name, List.of());
    }

    /** Those that a name, perhaps with its schema, can mean. */
    List<Row> named(Catalog catalog, List<String> name) {
        List<Namespace> places = name.size() == 1
                ? catalog.searched(true)
                : catalog.namespace(name.get(name.size() - 2)).stream().toList();
        return named(name.getLast()).stream()
                .filter(row -> places.stream().anyMatch(place -> place.oid() == row.namespace()))
                .toList();
    }

    static boolean isVisible(Catalog catalog, Row row) {
        return row.namespace() == Oids.PG_CATALOG || catalog.path().contains("information_schema");
    }

    static String schemaOf(Row row) {
        return row.namespace() == Oids.PG_CATALOG ? "pg_catalog" : "information_schema";
    }
}
