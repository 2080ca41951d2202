package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Schemas;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.RecentKeyCache;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.staging.StagedRows;
import java.util.ArrayList;
import java.util.List;

/** Writes the rows of a group commit, in a transaction on the newest snapshot. A member that does not fit is left out. */
public final class GroupWrite implements AutoCloseable {
    /** One table's rows, with the member that each run of them is from. */
    private record Merged(StagedRows all, List<GroupCommit.Member> members, List<StagedRows> runs) {}

    private final Connection connection;
    private final RowBuffers buffers;
    private final RecentKeyCache recentKeys;
    private final List<GroupCommit.Member> group;
    private final List<Merged> merged = new ArrayList<>();

    public GroupWrite(
            Connection connection, RowBuffers buffers, RecentKeyCache recentKeys, List<GroupCommit.Member> group) {
        this.connection = connection;
        this.buffers = buffers;
        this.recentKeys = recentKeys;
        this.group = group;
    }

    public void write(long snapshot, Schemas newest) {
        recentKeys.startAt(snapshot);
        for (GroupCommit.Member member : group) {
            member.inserts().stream()
                    .map(staged -> staged.target().table())
                    .filter(table -> !isUnaltered(table, newest))
                    .forEach(table ->
                            member.refuse(conflict("Another transaction has altered or dropped \"%s\".", table)));
        }
        if (group.size() == 1 && group.getFirst().checkedAt() == snapshot) {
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
    public void committed() {
        if (!merged.isEmpty()) {
            recentKeys.committed();
        }
    }

    /** All that are still in the group get this error. */
    public void refuseAll(SqlException error) {
        group.stream().filter(member -> !member.isRefused()).forEach(member -> member.refuse(error));
    }

    public static boolean isUnaltered(Relation table, Schemas newest) {
        return newest.namespace(table.schema())
                .map(schema -> schema.relations().get(table.name()))
                .filter(now -> now.oid() == table.oid()
                        && now.columns().equals(table.columns())
                        && now.constraints().equals(table.constraints()))
                .isPresent();
    }

    private static SqlException conflict(String detail, Relation table) {
        return new SqlException(SqlState.SERIALIZATION_FAILURE, "could not serialize access due to concurrent update")
                .withDetail(detail.formatted(table.name()));
    }

    private void merge() {
        close();
        for (GroupCommit.Member member : group) {
            for (StagedRows staged : member.isRefused() ? List.<StagedRows>of() : member.inserts()) {
                Merged into = merged.stream()
                        .filter(table -> table.all().canAppend(staged))
                        .findFirst()
                        .orElseGet(() -> start(staged));
                into.members().add(member);
                into.runs().add(staged);
                into.all().rows().addAll(staged.rows());
            }
        }
    }

    private Merged start(StagedRows first) {
        StagedRows all =
                new StagedRows(first.change(), buffers.create(first.rows().columns()));
        merged.add(new Merged(all, new ArrayList<>(), new ArrayList<>()));
        return merged.getLast();
    }

    private boolean refuseOne() {
        for (int i = 0; i < merged.size(); i++) {
            Merged table = merged.get(i);
            List<StagedRows> earlier = merged.subList(0, i).stream()
                    .map(Merged::all)
                    .filter(table.all()::hasSameTable)
                    .toList();
            List<UniqueKey> doubtful =
                    recentKeys.add(connection, table.all().target(), table.all().rows());
            KeyChecks.Violation violation = new KeyChecks(connection, table.all())
                    .first(doubtful, earlier)
                    .orElse(null);
            if (violation != null) {
                int run = 0;
                for (long end = table.runs().getFirst().rows().size(); end <= violation.row(); ) {
                    end += table.runs().get(++run).rows().size();
                }
                table.members().get(run).refuse(violation.error());
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() {
        merged.forEach(table -> table.all().rows().close());
        merged.clear();
    }
}
