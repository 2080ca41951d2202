package io.lakegate.worker.sql.analysis;

import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.types.Volatility;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a statement reads, writes, calls and locks.
 *
 * @param reads each relation with the columns that are read of it. A view comes with the relations under it
 * @param volatility that of its least stable function, operator or cast
 * @param engineCalls the functions that are left for DuckDB to find, in lower case. Any of them may be a macro
 * @param rowLocks those of its locking clauses. Its SQL names each by its index
 * @param complete false if DuckDB resolves a part of it. Then names may lack their schemas and columns, and views and
 *     macros may read and call more than is listed
 */
public record Analysis(
        StatementKind kind,
        Map<RelationName, Set<String>> reads,
        List<Write> writes,
        Volatility volatility,
        Set<String> engineCalls,
        List<RowLock> rowLocks,
        Set<Trait> traits,
        boolean complete,
        Clearance clearance) {

    /** That of a statement that does nothing. */
    public static final Analysis NONE = new Findings().analysis(StatementKind.SELECT);

    public enum Trait {
        /** It has a FROM clause. */
        SCANS,
        /** It calls a function that may answer otherwise when a savepoint has the statement run again. */
        UNREPEATABLE,
        /** It reads what neither a snapshot nor the settings fix, such as the clock, a file or the server's state. */
        READS_OUTSIDE_SNAPSHOT,
        /** It reads a table at another snapshot, with an AT clause. */
        TIME_TRAVEL,
        /** It takes or releases advisory locks. */
        ADVISORY_LOCKS,
        /** It computes in 64 bits what may need more, and must be translated again if that overflows. */
        OPTIMISTIC_ARITHMETIC
    }

    /** For rows that the worker has computed and writes itself. */
    public static Analysis ofWrite(StatementKind kind, RelationName table, Write.Mode mode) {
        Findings findings = new Findings();
        findings.write(new Write(table, mode));
        return findings.analysis(kind);
    }

    /** For a check that the worker makes on a whole table. */
    public static Analysis ofRead(RelationName table) {
        Findings findings = new Findings();
        findings.read(table);
        return findings.analysis(StatementKind.SELECT);
    }

    public boolean calls(Set<String> functions) {
        return !Collections.disjoint(engineCalls, functions);
    }

    public boolean readsDelta() {
        return has(Trait.READS_OUTSIDE_SNAPSHOT)
                && reads.keySet().stream().anyMatch(read -> read.schema().equals(RelationName.DELTA_SCHEMA));
    }

    /** Each name that may be a view's or a macro's. */
    public List<RelationName> names() {
        return Stream.concat(reads.keySet().stream(), engineCalls.stream().map(name -> new RelationName("", name)))
                .toList();
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** The table whose rows it updates or deletes. */
    public Optional<RelationName> changedTable() {
        return writes.stream()
                .filter(write -> write.mode() == Write.Mode.CHANGE)
                .map(Write::relation)
                .findFirst();
    }

    /** For the queries of a staged write, whose rows are written later. */
    public Analysis withoutWrites() {
        return new Analysis(
                StatementKind.SELECT, reads, List.of(), volatility, engineCalls, rowLocks, traits, complete, clearance);
    }
}
