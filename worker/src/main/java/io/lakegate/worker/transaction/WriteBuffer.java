package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.commit.CommitErrors;
import io.lakegate.worker.commit.ConcurrentCommits;
import io.lakegate.worker.commit.Conflicts;
import io.lakegate.worker.commit.GroupCommit;
import io.lakegate.worker.commit.GroupWrite;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.MemoryWait;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.TableRule;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.dml.RuleTranslator;
import io.lakegate.worker.sql.dml.Validations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.RecentKeyCache;
import io.lakegate.worker.staging.StagedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A transaction's staged writes.
 *
 * <p>Inserted values are held back until another statement needs the engine, so that a run of INSERTs makes one file. If
 * that is all the transaction did, they go into a shared commit. Rows that have been written are kept for as long as
 * their keys may have to be compared with a rival's, or a savepoint may have them written again.
 */
public final class WriteBuffer {
    private static final StatementKind KIND = StatementKind.INSERT;
    private static final long HELD_BACK_BYTES = 16L << 20;
    private static final long KEPT_BYTES = 64L << 20;

    private final SessionEngine engine;
    private final Transaction transaction;
    private final List<StagedRows> heldBack = new ArrayList<>();
    private final List<StagedRows> written = new ArrayList<>();

    /** Of the tables with rows that are held back. Whatever else could change those tables first ends the holding. */
    private final RecentKeyCache known = new RecentKeyCache();

    private long keptBytes;
    private boolean unchecked;

    /** The snapshot in which the first keys of the rows that are held back were found to be free. */
    private long checkedAt = GroupCommit.Member.UNCHECKED;

    WriteBuffer(SessionEngine engine, Transaction transaction) {
        this.engine = engine;
        this.transaction = transaction;
    }

    boolean hasRows() {
        return !heldBack.isEmpty();
    }

    /** Checks keys against the transaction's view of the table. */
    public Optional<KeyChecks.Violation> firstViolation(StagedRows staged) {
        return firstViolation(staged, staged.change().uncheckedKeys());
    }

    private Optional<KeyChecks.Violation> firstViolation(StagedRows staged, List<UniqueKey> keys) {
        return staged.rows().size() == 0 || keys.isEmpty()
                ? Optional.empty()
                : new KeyChecks(engine.claim(), staged)
                        .first(
                                keys,
                                heldBack.stream().filter(staged::hasSameTable).toList());
    }

    private void requireNoViolation(StagedRows staged, List<UniqueKey> keys) {
        firstViolation(staged, keys).ifPresent(violation -> {
            throw violation.error();
        });
    }

    /** @param plain whether the statement only inserts rows into the lake, and has read no table */
    public void add(StagedRows staged, boolean plain) {
        if (staged.rows().size() == 0) {
            return;
        }
        boolean waits = plain && !staged.rows().hasSpilled() && staged.rows().bytes() < HELD_BACK_BYTES;
        // An autocommit statement's keys are checked once for its whole shared commit.
        if (waits && transaction.isAutocommit()) {
            unchecked = true;
        } else {
            requireNoViolation(
                    staged, waits ? doubtfulKeys(staged) : staged.change().uncheckedKeys());
        }
        if (!waits) {
            write(staged);
            return;
        }
        heldBack.stream()
                .filter(staged::canAppend)
                .findFirst()
                .ifPresentOrElse(
                        earlier -> earlier.rows().addAll(staged.rows()),
                        () -> heldBack.add(
                                new StagedRows(staged.change(), staged.rows().share())));
        if (heldBack.stream().mapToLong(each -> each.rows().bytes()).sum() >= HELD_BACK_BYTES) {
            flush();
        }
    }

    private List<UniqueKey> doubtfulKeys(StagedRows staged) {
        ChangedTable target = staged.target();
        if (checkedAt == GroupCommit.Member.UNCHECKED && !target.keys().isEmpty()) {
            checkedAt = ConcurrentCommits.snapshotOf(
                    engine.claim(), engine.shared().lake().alias());
        }
        return known.add(engine.claim(), target, staged.rows());
    }

    private void forgetChecks() {
        known.clear();
        checkedAt = GroupCommit.Member.UNCHECKED;
    }

    /** Writes the rows that are held back. */
    void flush() {
        forgetChecks();
        if (hasRows()) {
            List<StagedRows> all = List.copyOf(heldBack);
            heldBack.clear();
            try {
                for (StagedRows staged : all) {
                    if (unchecked) {
                        requireNoViolation(staged, staged.change().uncheckedKeys());
                    }
                    write(staged);
                }
            } finally {
                unchecked = false;
                all.forEach(staged -> staged.rows().close());
            }
        }
    }

    void discard() {
        forgetChecks();
        unchecked = false;
        heldBack.forEach(staged -> staged.rows().close());
        heldBack.clear();
    }

    private void write(StagedRows staged) {
        known.clear();
        apply(staged, false);
        ChangedTable target = staged.target();
        if (transaction.redoLog().isRecording()
                || (!target.isTemporary() && !target.keys().isEmpty())) {
            if (keptBytes + staged.rows().bytes() > KEPT_BYTES
                    || engine.shared().buffers().isMemoryScarce()) {
                staged.rows().spill();
            }
            keptBytes += staged.rows().share().bytes();
            written.add(staged);
            transaction.releaseAtEnd(() -> {
                keptBytes -= written.removeLast().rows().bytes();
                staged.rows().close();
            });
        }
        transaction.redoLog().exact("a write to " + target.table().name(), () -> apply(staged, true));
    }

    private void apply(StagedRows staged, boolean rebuilt) {
        ChangedTable target = staged.target();
        staged.apply(transaction.prepareToWrite(KIND), rebuilt);
        RelationName table = RelationName.of(target.table());
        transaction.record(
                Analysis.ofWrite(KIND, table, staged.change().onlyInserts() ? Write.Mode.APPEND : Write.Mode.CHANGE));
        if (!target.keys().isEmpty()) {
            // The keys were free in the table as this transaction saw it.
            transaction.record(Analysis.ofRead(table));
        }
    }

    /** After a write whose rows are not known: checks the whole table, which no other may then write first. */
    public void validate(Relation table) {
        if (table.kind() != Relation.Kind.TABLE
                || table.origin() == Relation.Origin.SYSTEM
                || table.origin() == Relation.Origin.DELTA) {
            return;
        }
        RuleTranslator rules = RuleTranslator.of(transaction.environment(), table);
        new Validations(rules)
                .afterWrite(false)
                .forEach(check -> transaction.prepareToRun(StatementKind.SELECT).count(check));
        transaction.record(Analysis.ofRead(RelationName.of(table)));
        if (rules.rules().ofKind(TableRule.Unique.class).findAny().isPresent()) {
            transaction.conflicts().guard(Oids.lakeId(table.oid()), table.name());
        }
    }

    public void validate(List<String> name) {
        transaction.environment().table(name).ifPresent(this::validate);
    }

    /** For a statement that was left to DuckDB, which finds names in any letter case. */
    public void validate(Source statement) {
        StatementHead head = StatementHead.of(statement);
        boolean addsFiles = LakeFunctions.addFiles(statement);
        if (!addsFiles && !Set.of("insert", "update", "merge").contains(head.verb())) {
            return;
        }
        List<Relation> tables = transaction.environment().catalog().relations();
        Set<String> names = (addsFiles ? statement.tokens().stream().map(Token::value) : head.target().stream())
                .map(Lexer::fold)
                .collect(Collectors.toSet());
        List<Relation> named = tables.stream()
                .filter(table -> names.contains(Lexer.fold(table.name())))
                .toList();
        // A function's argument may be computed.
        (addsFiles && named.isEmpty() ? tables : meant(named, addsFiles ? List.of() : head.target()))
                .forEach(this::validate);
    }

    private List<Relation> meant(List<Relation> named, List<String> target) {
        return target.isEmpty()
                ? named
                : transaction.environment().table(target).map(List::of).orElse(named);
    }

    public boolean hasKeys() {
        return written.stream()
                .map(staged -> staged.target())
                .anyMatch(target -> !target.isTemporary() && !target.keys().isEmpty());
    }

    /** DuckLake sees no conflict between two inserts. The caller holds the commit lock. */
    public void requireKeysFree(ConcurrentCommits others) {
        for (StagedRows staged : written) {
            Relation table = staged.target().table();
            if (!staged.target().keys().isEmpty() && others.changed(Oids.lakeId(table.oid())) && isTaken(staged)) {
                throw Conflicts.concurrentUpdate(table.name());
            }
        }
    }

    /** A table that has been altered meanwhile, here or there, counts as a conflict. */
    private boolean isTaken(StagedRows staged) {
        Relation table = staged.target().table();
        return engine.aside(other -> {
            engine.shared().functions().attach(other, transaction.environment());
            try {
                other.execute("BEGIN");
                return !GroupWrite.isUnaltered(table, engine.shared().catalog().seenBy(other))
                        || new KeyChecks(other, staged).anyTaken();
            } finally {
                engine.shared().functions().detach(other);
            }
        });
    }

    /** Commits the rows that are held back, for a transaction that has none of DuckDB's open. */
    void commitShared(boolean holdsTurn) {
        MemoryWait.STATEMENT.run(
                attempt -> {
                    if (attempt > 1) {
                        engine.connection().checkInterrupt();
                    }
                    attemptShared(holdsTurn);
                },
                EngineErrors::isShortage);
    }

    private void attemptShared(boolean holdsTurn) {
        SharedLake shared = engine.shared();
        Connection connection = engine.claim();
        GroupCommit.Member member =
                new GroupCommit.Member(engine.user(), heldBack, unchecked ? GroupCommit.Member.UNCHECKED : checkedAt);
        Consumer<List<GroupCommit.Member>> write = group -> {
            if (shared.lake().hasCatalogServer()) {
                // Another worker can use the commit lock meanwhile.
                shared.commits().gather(group);
            }
            boolean takesTurn = shared.lake().admitsOneWriter() && !holdsTurn;
            if (takesTurn) {
                shared.writing().take(connection);
            }
            try {
                shared.commitLock().exclusively(connection, () -> commit(connection, group));
            } finally {
                if (takesTurn) {
                    shared.writing().release();
                }
            }
        };
        if (holdsTurn || shared.commitLock().isHeld()) {
            GroupCommit.alone(member, write);
        } else {
            shared.commits().commit(member, connection, write);
        }
    }

    private boolean commit(Connection connection, List<GroupCommit.Member> group) {
        SharedLake shared = engine.shared();
        try (GroupWrite write = new GroupWrite(connection, shared.buffers(), shared.keys(), group)) {
            connection.execute("BEGIN");
            try {
                shared.authors().sign(connection, engine.user());
                long snapshot =
                        ConcurrentCommits.snapshotOf(connection, shared.lake().alias());
                shared.commits().gather(group);
                write.write(snapshot, shared.catalog().at(snapshot));
            } catch (RuntimeException e) {
                transaction.rollBackEngine();
                throw e;
            }
            // From here on, whatever is thrown, no member may write its rows again.
            group.forEach(GroupCommit.Member::submit);
            try {
                shared.commitLock().commit(connection);
                write.committed();
            } catch (EngineException | SqlException e) {
                write.refuseAll(e instanceof EngineException raw ? CommitErrors.explain(raw) : (SqlException) e);
                transaction.rollBackEngine();
            }
            return true;
        }
    }
}
