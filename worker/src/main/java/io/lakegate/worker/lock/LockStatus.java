package io.lakegate.worker.lock;

import io.lakegate.worker.lock.Entry.Wait;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The locks at one moment. Work of no session has the process id 0, as a prepared transaction has in PostgreSQL.
 *
 * @param blockers for each process that waits, those that hold what it wants or are ahead of it in a queue
 */
public record LockStatus(Set<Line> lines, Map<Integer, List<Integer>> blockers) {
    /** All the rows or keys that a process has locked in a table in one mode make one line. */
    public record Line(int pid, LockTag tag, @Nullable Instant waitStart) {}

    static LockStatus of(LockTable table, Stream<Entry> entries) {
        Set<Line> lines = new LinkedHashSet<>();
        Map<Integer, List<Integer>> blockers = new HashMap<>();
        entries.forEach(entry -> {
            int pid = entry.party().pid();
            if (entry instanceof Wait wait) {
                Instant since = Instant.EPOCH.plus(wait.since(), ChronoUnit.MICROS);
                wait.locks().stream()
                        .filter(lock -> !table.refused(wait, lock).isEmpty())
                        .findFirst()
                        .ifPresent(lock -> lines.add(new Line(pid, LockTag.of(lock), since)));
                blockers.put(
                        pid,
                        Stream.concat(
                                        table.holders(wait).stream(),
                                        table.ahead(wait).stream().map(Wait::party))
                                .map(Party::pid)
                                .distinct()
                                .toList());
            } else {
                lines.add(new Line(pid, LockTag.of(entry.locks().getFirst()), null));
            }
        });
        return new LockStatus(lines, blockers);
    }

    /** The type of the lock that each waiting process waits for. */
    public Map<Integer, String> waitEvents() {
        Map<Integer, String> events = new HashMap<>();
        lines.stream()
                .filter(line -> line.waitStart() != null)
                .forEach(line -> events.put(line.pid(), line.tag().type()));
        return events;
    }
}
