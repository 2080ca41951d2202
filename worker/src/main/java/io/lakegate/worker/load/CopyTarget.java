package io.lakegate.worker.load;

import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table that a COPY loads, and what its rules require of each value as it is read.
 *
 * @param name for messages
 * @param loaded the columns that the data has, in the data's order
 * @param required the names of the columns in which a NULL is refused, whether or not the data has them
 */
public record CopyTarget(Sql sql, String name, List<Column> loaded, List<String> required) {
    /**
     * @param declared the type whose input rules apply, if that says more than DuckDB's
     * @param inParquet whether a value is refused if a Parquet file would change it
     * @param stored what is stored, from the value that was read under the column's name
     */
    public record Column(
            String name, DuckType type, @Nullable PgType declared, boolean inParquet, Sql stored) {
        /** A column that has no rules but those of DuckDB's type. */
        public static Column of(DuckType.Field field) {
            Sql name = Sql.name(field.name());
            // COPY TO prints a geometry as well-known binary in hex, and DuckDB's cast reads only well-known text.
            Sql stored = field.type().id() == DuckType.Id.GEOMETRY
                    ? Sql.of("if(starts_with($1, '0'), st_geomfromwkb(unhex($1)), $1::GEOMETRY)", name)
                    : name;
            return new Column(field.name(), field.type(), null, false, stored);
        }

        boolean isPlainNumeric() {
            return declared != null && SqlType.of(declared).isPlainNumeric();
        }

        /** The same, with text in the place of a plain numeric. */
        Column widened() {
            return isPlainNumeric() ? new Column(name, asText(type), declared, inParquet, stored) : this;
        }

        private static DuckType asText(DuckType type) {
            return type instanceof DuckType.ListOf list
                    ? new DuckType.ListOf(asText(list.element()))
                    : DuckType.of(DuckType.Id.VARCHAR);
        }
    }

    public boolean hasPlainNumerics() {
        return loaded.stream().anyMatch(Column::isPlainNumeric);
    }

    List<String> names() {
        return loaded.stream().map(Column::name).toList();
    }

    /** Moves the rows of a query, which are as they were read, into the table. */
    public Sql insertion(Sql rows) {
        return Sql.of("INSERT INTO $1 ($2) $3", sql, Sql.names(names()), stored(rows));
    }

    /** The loaded columns of those rows, as they are stored. */
    public Sql stored(Sql rows) {
        Sql values = Sql.list(loaded, column -> Sql.of("$1 AS $2", column.stored(), Sql.name(column.name())));
        return Sql.of("SELECT $1 FROM ($2)", values, rows);
    }
}
