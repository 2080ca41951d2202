package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.engine.WritableChunk.CAPACITY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.catalog.StoredTypes;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.OwnedVector;
import io.lakegate.worker.engine.TableFunction;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.SystemSources;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one source. A column becomes DuckDB's vectors when a query first needs it, and later scans only copy them.
 * A cell that is {@link Lazy} is not worked out before that.
 */
final class RowSet {
    /** A cell that is worked out for each statement. Either all the cells of a column are such, or none. */
    record Live(Function<Catalog, @Nullable Object> value) {}

    /** The same for one that holds while today's owners, grants and policies do. It must not depend on who asks. */
    record Granted(Function<Rights, @Nullable Object> value) {}

    private final List<String> names;
    private final List<@Nullable Object[]> rows;
    private final Map<String, List<OwnedVector>> vectors = new ConcurrentHashMap<>();
    private final Map<String, ForToday<List<OwnedVector>>> granted = new ConcurrentHashMap<>();

    RowSet(SystemSources.Table table) {
        names = table.columns();
        rows = table.rows();
    }

    /** @param absent gives the cell of a column that the source does not name, or leaves NULL */
    List<TableFunction.Slice> scan(
            List<Attribute> columns, Catalog catalog, Function<Attribute, @Nullable Object> absent) {
        if (rows.isEmpty()) {
            return List.of();
        }
        List<List<OwnedVector>> byColumn = new ArrayList<>();
        for (Attribute column : columns) {
            List<OwnedVector> kept = vectors.get(column.name());
            byColumn.add(kept != null ? kept : column(column, catalog, absent.apply(column)));
        }
        List<TableFunction.Slice> slices = new ArrayList<>();
        for (int first = 0; first < rows.size(); first += CAPACITY) {
            List<OwnedVector> slice = new ArrayList<>(columns.size());
            byColumn.forEach(kept -> slice.add(kept.get(slices.size())));
            slices.add(new TableFunction.Vectors(Math.min(CAPACITY, rows.size() - first), slice));
        }
        return slices;
    }

    private List<OwnedVector> column(Attribute column, Catalog catalog, @Nullable Object absent) {
        int index = names.indexOf(column.name());
        Supplier<List<OwnedVector>> work = () -> vectors(StoredTypes.engineType(column.type()), index, absent, catalog);
        Object first = index < 0 ? null : rows.getFirst()[index];
        if (first instanceof Granted) {
            return granted.computeIfAbsent(column.name(), _ -> new ForToday<>()).get(catalog, work);
        }
        List<OwnedVector> made = work.get();
        if (!(first instanceof Live)) {
            vectors.put(column.name(), made);
        }
        return made;
    }

    private List<OwnedVector> vectors(DuckType type, int index, @Nullable Object absent, Catalog catalog) {
        List<OwnedVector> kept = new ArrayList<>();
        for (int first = 0; first < rows.size(); first += CAPACITY) {
            List<@Nullable Object[]> part = rows.subList(first, Math.min(first + CAPACITY, rows.size()));
            Consumer<WritableVector> fill = vector -> {
                for (int row = 0; row < part.size(); row++) {
                    Object cell = switch (index < 0 ? null : part.get(row)[index]) {
                        case null -> absent;
                        case Live live -> live.value().apply(catalog);
                        case Granted today -> today.value().apply(catalog.rights());
                        case Lazy<?> lazy -> lazy.get();
                        case Object plain -> plain;
                    };
                    write(cell, type, vector, row);
                }
            };
            kept.add(index < 0 && first > 0 ? kept.getFirst() : new OwnedVector(type, fill));
        }
        return kept;
    }

    private static void write(@Nullable Object cell, DuckType type, WritableVector vector, int row) {
        if (cell == null) {
            vector.setNull(row);
        } else if (type instanceof DuckType.ListOf list) {
            List<?> elements = cell instanceof List<?> given ? given : elements(cell.toString());
            int first = vector.startList(row, elements.size());
            for (int i = 0; i < elements.size(); i++) {
                write(elements.get(i), list.element(), vector.child(0), first + i);
            }
        } else if (type.id() == DuckType.Id.VARCHAR) {
            byte[] bytes = cell.toString().getBytes(UTF_8);
            vector.setBytes(row, bytes, 0, bytes.length);
        } else if (cell instanceof Duration duration) {
            vector.setPair(row, 0, TimeUnit.MICROSECONDS.convert(duration));
        } else {
            vector.setInteger(row, bits(cell, type));
        }
    }

    private static long bits(Object cell, DuckType type) {
        return switch (type.id()) {
            case BOOLEAN -> cell.toString().startsWith("t") ? 1 : 0;
            case SMALLINT, INTEGER, BIGINT ->
                cell instanceof Number number ? number.longValue() : Long.parseLong(cell.toString());
            case FLOAT -> Float.floatToIntBits(Float.parseFloat(cell.toString()));
            case DOUBLE -> Double.doubleToLongBits(Double.parseDouble(cell.toString()));
            case TIMESTAMP_TZ ->
                cell.equals(Instant.MAX) ? Long.MAX_VALUE : ChronoUnit.MICROS.between(Instant.EPOCH, (Instant) cell);
            default -> throw new IllegalArgumentException("a source cannot give values of " + type);
        };
    }

    /** Of an array or a vector in PostgreSQL's text, whose elements hold no commas or spaces. */
    private static List<String> elements(String text) {
        String inner = text.startsWith("{") ? text.substring(1, text.length() - 1) : text;
        return inner.isEmpty()
                ? List.of()
                : Arrays.stream(inner.split("[, ]", -1))
                        .map(element -> element.replace("\"", ""))
                        .toList();
    }
}
