package io.lakegate.worker.tablecache;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.tablecache.Listing.Piece;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One step that brings a copy nearer to its table, in the transaction that made the listing. It compares the pieces
 * that the two have, and reads the difference with plain scans. So it needs neither the change feed nor row ids, which
 * both have faults, and making a copy is just catching up from nothing.
 */
final class CatchUp {
    /** A step adds about this many rows, or more if there would be too many steps. Each opens all the table's files. */
    private static final long STEP_ROWS = 250_000;

    private static final int MOST_STEPS = 64;
    private static final Pattern FLOATS = Pattern.compile("\\b(?:FLOAT|DOUBLE)\\b");

    /** For each run of 65,536 rows of a file, a bit for each row that is left. */
    private static final String SURVIVORS = """
            CREATE OR REPLACE TEMP TABLE survivors AS
            SELECT $1 AS piece, file_row_number >> 16 AS run, bitstring_agg(file_row_number & 65535, 0, 65535) AS bits,
              count(*) AS n
            FROM $2 WHERE $3 GROUP BY 1, 2""";

    private static final String THIN = """
            DELETE FROM $1 AS c USING (
                FROM (SELECT DISTINCT $2 AS piece, $3 >> 16 AS run FROM $1 WHERE $4) LEFT JOIN survivors USING (piece, run)) s
            WHERE $4 AND c.$2 = s.piece AND c.$3 >> 16 = s.run
              AND coalesce(get_bit(s.bits, CAST(c.$3 & 65535 AS INTEGER)), 0) = 0""";

    private static final String MISCOUNTED = """
            SELECT piece FROM (SELECT $2 AS piece, 1 AS n FROM $1 WHERE $3 UNION ALL SELECT piece, -n FROM survivors)
            GROUP BY piece HAVING sum(n) <> 0""";

    private final Connection connection;
    private final Listing listing;
    private final TableCopy copy;
    private final List<Long> gone = new ArrayList<>();
    private final List<Piece> thinned = new ArrayList<>();
    private final List<Piece> added = new ArrayList<>();
    private final List<Piece> missing = new ArrayList<>();
    private long rowsAdded;
    private long rowsRemoved;

    /** @param mayHaveInlinedDeletes whether files may have lost rows that no delete file lists */
    CatchUp(Connection connection, Listing listing, TableCopy copy, boolean mayHaveInlinedDeletes) {
        this.connection = connection;
        this.listing = listing;
        this.copy = copy;
        Map<Long, Piece> unmatched = new HashMap<>(copy.pieces);
        for (Piece piece : listing.pieces()) {
            Piece own = copy.pieces.get(piece.id());
            if (own == null || !own.content().equals(piece.content())) {
                missing.add(piece);
            } else {
                unmatched.remove(piece.id());
                if (listing.hasFiles()
                        && (mayHaveInlinedDeletes || !own.deletes().equals(piece.deletes()))) {
                    thinned.add(piece);
                }
            }
        }
        gone.addAll(unmatched.keySet());
    }

    long missingBytes() {
        return Listing.total(missing, Piece::bytes);
    }

    /** Whether it is so little work that it need not wait for a quiet moment. */
    boolean isSmall() {
        return Listing.total(missing, Piece::rows) < STEP_ROWS
                && listing.version().snapshot() >= 0;
    }

    /** Whether the copy would be mostly deleted rows, whose space DuckDB may not use again. */
    boolean leavesWaste() {
        long dead = copy.deadRows
                + Listing.total(gone.stream().map(copy.pieces::get).toList(), Piece::rows);
        return dead > STEP_ROWS + Listing.total(listing.pieces(), Piece::rows) / 2;
    }

    /** Whether the copy will have all the table's rows. */
    boolean completes() {
        return missing.isEmpty();
    }

    /** Returns whether it has changed anything. */
    boolean run() {
        if (!thinned.isEmpty()) {
            thin();
        }
        if (!gone.isEmpty()) {
            rowsRemoved += count(Sql.of("DELETE FROM $1 WHERE $2", copy.table, inCopy(gone)));
        }
        long enough = Math.max(STEP_ROWS, Listing.total(listing.pieces(), Piece::rows) / MOST_STEPS);
        for (long rows = 0;
                rows < enough && !missing.isEmpty();
                rows += added.getLast().rows()) {
            added.add(missing.removeFirst());
        }
        if (!added.isEmpty()) {
            add();
        }
        List<Piece> entered = Stream.concat(thinned.stream(), added.stream()).toList();
        List<Long> replaced =
                Stream.concat(gone.stream(), ids(thinned).stream()).toList();
        if (!replaced.isEmpty()) {
            count(Sql.of("DELETE FROM $1.about.pieces WHERE $2", copy.database, isIn(Sql.word("id"), replaced)));
        }
        if (!entered.isEmpty()) {
            count(Sql.of("INSERT INTO $1.about.pieces VALUES $2", copy.database, Sql.list(entered, CatchUp::row)));
        }
        if (completes()
                && copy.lastWhole == null
                && listing.hasFiles()
                && count(Sql.of("SELECT count(*) FROM $1", listing.rows())) != copy.rows + rowsAdded - rowsRemoved) {
            throw new IllegalStateException("the table has rows in none of its listed files");
        }
        return !entered.isEmpty() || !replaced.isEmpty();
    }

    /** A piece whose rows cannot be told apart by their place, or that has gained rows, is read again. */
    private void thin() {
        Sql inCopy = inCopy(ids(thinned));
        connection.quickQuery(Sql.of(SURVIVORS, pieceInLake(), listing.rows(), isIn(pieceInLake(), ids(thinned))));
        rowsRemoved += count(Sql.of(THIN, copy.table, TableCopy.PIECE, TableCopy.ROW, inCopy));
        Set<Long> wrong = Set.copyOf(connection
                .quickQuery(Sql.of(MISCOUNTED, copy.table, TableCopy.PIECE, inCopy))
                .numbers());
        connection.execute("DROP TABLE survivors");
        gone.addAll(wrong);
        missing.addAll(
                thinned.stream().filter(piece -> wrong.contains(piece.id())).toList());
        thinned.removeIf(piece -> wrong.contains(piece.id()));
    }

    private void add() {
        List<Sql> conditions =
                new ArrayList<>(List.of(listing.hasFiles() ? isIn(pieceInLake(), ids(added)) : Sql.bool(true)));
        // DuckDB's compression takes -0 for 0.
        for (Row column : connection.quickQuery(Sql.of("DESCRIBE $1", copy.table))) {
            if (FLOATS.matcher(column.text(1)).find()) {
                Sql name = Sql.name(column.text(0));
                Sql test = FLOATS.matcher(column.text(1)).matches()
                        ? Sql.of("$1 = 0 AND signbit($1)", name)
                        : Sql.of("regexp_matches(CAST($1 AS VARCHAR), '-0[.]0\\b')", name);
                conditions.add(Sql.of("CASE WHEN $1 THEN error('a float is -0') ELSE true END", test));
            }
        }
        Sql place = listing.hasFiles() ? Sql.of("$1, file_row_number", pieceInLake()) : Sql.of("0, 0");
        rowsAdded = count(Sql.of(
                "INSERT INTO $1 SELECT *, $2 FROM $3 WHERE $4",
                copy.table,
                place,
                listing.rows(),
                Sql.join(" AND ", conditions)));
    }

    /** Enters what has been done, once it has been committed. */
    void committed() {
        gone.forEach(copy.pieces::remove);
        Stream.concat(thinned.stream(), added.stream()).forEach(piece -> copy.pieces.put(piece.id(), piece));
        copy.rows += rowsAdded - rowsRemoved;
        copy.deadRows += rowsRemoved;
        copy.unsavedRows += rowsAdded + rowsRemoved + 1;
    }

    private long count(Sql statement) {
        return connection.quickQuery(statement).getFirst().number(0);
    }

    private static Sql pieceInLake() {
        return Listing.pieceOf(Sql.word("filename"));
    }

    private static List<Long> ids(List<Piece> pieces) {
        return pieces.stream().map(Piece::id).toList();
    }

    /** Only this form skips the copy's other row groups. */
    private static Sql inCopy(List<Long> ids) {
        return Sql.of("$1 IN ($2)", TableCopy.PIECE, Sql.list(ids, Sql::number));
    }

    /** DuckDB would make a join of a long IN, and then read the other files too. */
    private static Sql isIn(Sql piece, List<Long> ids) {
        return Sql.of("list_contains(CAST([$2] AS BIGINT[]), $1)", piece, Sql.list(ids, Sql::number));
    }

    private static Sql row(Piece piece) {
        return Sql.of(
                "($1, $2, $3, $4, $5)",
                Sql.number(piece.id()),
                Sql.literal(piece.content()),
                Sql.literal(piece.deletes()),
                Sql.number(piece.rows()),
                Sql.number(piece.bytes()));
    }
}
