package io.lakegate.worker.commit;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.RecentKeyCache;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.staging.StagedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Writes the rows of a group commit, in a transaction on the newest snapshot. A member that does not fit is left out. */
public final class GroupWrite implements AutoCloseable {
    /** One table's rows, and by the number of its first row, the member that each run of them is from. */
    private record Merged(StagedRows all, TreeMap<Long, GroupCommit.Member> members) {}

    private final Connection connection;
    private final RowBuffers buffers;
    private final RecentKeyCache recentKeys;
    private final List<GroupCommit.Member> group;
    private final List<Merged> merged = new ArrayList<>();

    GroupWrite(Connection connection, RowBuffers buffers, RecentKeyCache recentKeys, List<GroupCommit.Member> group) {
        this.connection = connection;
        this.buffers = buffers;
        this.recentKeys = recentKeys;
        this.group = group;
    }

    void write(long snapshot, Schemas newest) {
        recentKeys.startAt(snapshot);
        for (GroupCommit.Member member : group) {
            for (StagedRows staged : member.inserts) {
                Relation table = staged.target().table();
                if (!isUnaltered(table, newest)) {
                    member.refusal = CommitChecks.tryAgain(
                            "Another transaction has altered or dropped \"%s\".".formatted(table.name()));
                }
            }
        }
        if (group.size() == 1 && group.getFirst().checkedAt == snapshot) {
            merge();
            merged.forEach(table -> recentKeys.forget(table.all().target()));
        } else {
            do {
                merge();
            } while (refuseOne());
        }
        merged.forEach(table -> table.all().apply(connection, false));
    }

    /** Says that the transaction has committed. */
    void committed() {
        if (!merged.isEmpty()) {
            recentKeys.committed();
        }
    }

    public static boolean isUnaltered(Relation table, Schemas newest) {
        return newest.namespace(table.schema())
                .map(schema -> schema.relations().get(table.name()))
                .filter(now -> now.oid() == table.oid()
                        && now.columns().equals(table.columns())
                        && now.constraints().equals(table.constraints()))
                .isPresent();
    }

    private void merge() {
        close();
        group.stream()
                .filter(member -> member.refusal == null)
                .forEach(member -> member.inserts.forEach(staged -> add(member, staged)));
    }

    private void add(GroupCommit.Member member, StagedRows staged) {
        Merged into = merged.stream()
                .filter(table -> table.all().canAppend(staged))
                .findFirst()
                .orElse(null);
        if (into == null) {
            into = new Merged(
                    new StagedRows(staged.change(), buffers.create(staged.rows().columns())), new TreeMap<>());
            merged.add(into);
        }
        into.members().put(into.all().rows().size(), member);
        into.all().rows().addAll(staged.rows());
    }

    /** Leaves out the member of the first row whose key is taken. Returns false if there is none. */
    private boolean refuseOne() {
        List<StagedRows> earlier = new ArrayList<>();
        for (Merged table : merged) {
            StagedRows all = table.all();
            List<StagedRows> rivals = earlier.stream().filter(all::hasSameTable).toList();
            var violation = new KeyChecks(connection, all).first(recentKeys.add(connection, all), rivals);
            if (violation.isPresent()) {
                table.members().floorEntry(violation.get().row()).getValue().refusal =
                        violation.get().error();
                return true;
            }
            earlier.add(all);
        }
        return false;
    }

    @Override
    public void close() {
        merged.forEach(table -> table.all().rows().close());
        merged.clear();
    }
}
