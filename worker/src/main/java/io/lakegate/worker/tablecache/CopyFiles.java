package io.lakegate.worker.tablecache;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes, opens, indexes, saves and removes the databases that hold copies, on a connection with no transaction. */
record CopyFiles(Connection connection, CopyFolder folder) {
    private static final Logger LOG = LoggerFactory.getLogger(CopyFiles.class);

    /**
     * With no write-ahead log, a crash leaves the file as it was last saved, with the list of pieces of that time. A row
     * group is a quarter of the usual size, so that filters skip more and a look-up scans less.
     */
    private static final String ATTACH =
            "ATTACH $1 AS $2 (TYPE duckdb, HIDDEN true, ROW_GROUP_SIZE 30720, RECOVERY_MODE no_wal_writes$3)";

    private static final String TABLES = """
            CREATE TABLE $1 AS SELECT *, CAST(0 AS BIGINT) AS $2, CAST(0 AS BIGINT) AS $3 FROM $4 LIMIT 0;
            CREATE SCHEMA $5.about;
            CREATE TABLE $5.about.pieces (id BIGINT, content VARCHAR, deletes VARCHAR, "rows" BIGINT, bytes BIGINT);
            CREATE TABLE $5.about.indexes (name VARCHAR)""";

    private static final Set<BaseType> INDEXED = Set.of(
            BaseType.INT2,
            BaseType.INT4,
            BaseType.INT8,
            BaseType.TEXT,
            BaseType.VARCHAR,
            BaseType.UUID,
            BaseType.DATE,
            BaseType.TIMESTAMP,
            BaseType.TIMESTAMPTZ,
            BaseType.NUMERIC);

    private TableCopy attach(Path file, Listing listing) {
        TableCopy copy =
                new TableCopy(file, listing.shape(), listing.version().table().name());
        Sql key =
                listing.secret().isEmpty() ? Sql.empty() : Sql.of(", ENCRYPTION_KEY $1", Sql.literal(listing.secret()));
        connection.execute(ATTACH, Sql.literal(file.toString()), copy.database, key);
        folder.opened(file);
        return copy;
    }

    TableCopy create(Listing listing) {
        long table = listing.version().table().oid();
        folder.clear(table);
        TableCopy copy = attach(folder.newFile(table, listing.shape()), listing);
        try {
            connection.execute(TABLES, copy.table, TableCopy.PIECE, TableCopy.ROW, listing.rows(), copy.database);
        } catch (EngineException e) {
            remove(copy);
            throw e;
        }
        return copy;
    }

    /** Takes over what an earlier worker has left. It reads every value, so that no query meets a damaged block. */
    Optional<TableCopy> adopt(Listing listing) {
        for (Path file : folder.filesOf(listing.version().table().oid(), listing.shape())) {
            TableCopy copy = null;
            try {
                copy = attach(file, listing);
                Rows all = connection.query("SELECT count(*), bit_xor(hash(*COLUMNS(*))) FROM $1", copy.table);
                copy.rows = all.getFirst().number(0);
                for (Row row : connection.query("FROM $1.about.pieces", copy.database)) {
                    copy.pieces.put(
                            row.number(0),
                            new Listing.Piece(row.number(0), row.text(1), row.text(2), row.number(3), row.number(4)));
                }
                copy.indexes.addAll(
                        connection.query("FROM $1.about.indexes", copy.database).texts());
                copy.bytes = file.toFile().length();
                return Optional.of(copy);
            } catch (EngineException e) {
                LOG.debug("{} is damaged, or another worker has it", file, e);
                if (copy != null) {
                    remove(copy);
                }
            }
        }
        return Optional.empty();
    }

    /** The columns that lead the table's keys and indexes. DuckDB looks rows up by no other kind of index. */
    static List<String> wantedIndexes(Relation table) {
        return table.constraints().stream()
                .filter(constraint ->
                        constraint.index() != null && !constraint.parts().isEmpty())
                .flatMap(index -> Stream.ofNullable(index.parts().getFirst().column()))
                .filter(column ->
                        INDEXED.stream().anyMatch(table.requireColumn(column).type()::is))
                .distinct()
                .toList();
    }

    void index(TableCopy copy, String column) {
        connection.quickQuery(
                Sql.of("CREATE INDEX $1 ON $2 ($3)", Sql.name("@" + UUID.randomUUID()), copy.table, Sql.name(column)));
        copy.indexes.add(column);
        connection.execute("INSERT INTO $1.about.indexes VALUES ($2)", copy.database, Sql.literal(column));
        save(copy);
    }

    void save(TableCopy copy) {
        try {
            connection.execute("CHECKPOINT $1", copy.database);
            copy.unsavedRows = 0;
        } catch (EngineException readersAreInTheWay) {
            readersAreInTheWay.rethrowUnless(ErrorKind.TRANSACTION_CONTEXT);
        }
        copy.bytes = copy.file.toFile().length();
    }

    /** Transactions that are reading it go on doing so. */
    void remove(TableCopy copy) {
        folder.delete(copy.file);
        try {
            connection.execute("DETACH $1", copy.database);
        } catch (EngineException e) {
            LOG.debug("Cannot detach {}", copy.file, e);
        }
    }
}
