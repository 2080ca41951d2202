package io.lakegate.worker.commit;

import static java.util.stream.Collectors.groupingBy;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.NetChanges;
import io.lakegate.worker.staging.RecentKeyCache;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.staging.StagedRows;
import io.lakegate.worker.staging.TableChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes the rows of a group commit, in a transaction on the newest snapshot. A member that does not fit is left out. */
public final class GroupWrite implements AutoCloseable {
    /** One table's inserted rows, and by the number of its first row, the member that each run of them is from. */
    private record Merged(StagedRows all, TreeMap<Long, Member> members) {}

    private final Connection connection;
    private final RowBuffers buffers;
    private final RecentKeyCache recentKeys;
    private final Conflicts conflicts;

    private final List<Merged> merged = new ArrayList<>();
    private final List<NetChanges> net = new ArrayList<>();

    GroupWrite(Connection connection, RowBuffers buffers, RecentKeyCache recentKeys, Conflicts conflicts) {
        this.connection = connection;
        this.buffers = buffers;
        this.recentKeys = recentKeys;
        this.conflicts = conflicts;
    }

    /** Returns whether any member is left. */
    boolean write(List<Member> group, long snapshot, Schemas newest) {
        for (Member member : group) {
            for (TableChanges changes : member.changes) {
                if (!isUnaltered(changes.table(), newest)) {
                    member.refusal = CommitChecks.tryAgain("Another transaction has altered or dropped \"%s\"."
                            .formatted(changes.table().name()));
                }
            }
        }
        if (changesOf(group).allMatch(changes -> changes.log().isEmpty())) {
            insert(group, snapshot);
        } else {
            changesOf(group)
                    .collect(groupingBy(changes -> changes.table().oid()))
                    .values()
                    .forEach(table -> change(table, snapshot));
        }
        return changesOf(group).findAny().isPresent();
    }

    private static Stream<TableChanges> changesOf(List<Member> group) {
        return group.stream().filter(member -> member.refusal == null).flatMap(member -> member.changes.stream());
    }

    public static boolean isUnaltered(Relation table, Schemas newest) {
        return newest.namespace(table.schema())
                .map(schema -> schema.relations().get(table.name()))
                .filter(now -> now.oid() == table.oid()
                        && now.columns().equals(table.columns())
                        && now.constraints().equals(table.constraints()))
                .isPresent();
    }

    private void change(List<TableChanges> table, long snapshot) {
        net.add(new NetChanges(connection, buffers, table));
        conflicts.apply(connection, net.getLast(), snapshot);
    }

    private void insert(List<Member> group, long snapshot) {
        recentKeys.startAt(snapshot);
        if (group.size() == 1 && changesOf(group).allMatch(changes -> changes.checkedAt() == snapshot)) {
            merge(group);
            merged.forEach(table -> recentKeys.forget(table.all().target()));
        } else {
            do {
                merge(group);
            } while (refuseOne());
        }
        for (Merged table : merged) {
            conflicts.apply(connection, table.all(), false, false, snapshot);
        }
    }

    private void merge(List<Member> group) {
        close();
        group.stream()
                .filter(member -> member.refusal == null)
                .forEach(member -> member.changes.forEach(
                        changes -> changes.inserts().forEach(part -> add(member, part.trimmed()))));
    }

    private void add(Member member, StagedRows staged) {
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
            List<Sql> places = new ArrayList<>(List.of(all.target().sql()));
            earlier.stream()
                    .filter(all::hasSameTable)
                    .forEach(rival -> places.add(Sql.of("($1)", rival.rows().query())));
            var violation = new KeyChecks(connection, all)
                    .first(recentKeys.add(connection, all, all.target().sql()), places);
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
        net.forEach(NetChanges::close);
        net.clear();
    }
}
