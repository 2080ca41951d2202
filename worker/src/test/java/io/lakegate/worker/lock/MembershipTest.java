package io.lakegate.worker.lock;

import static io.lakegate.worker.lock.Sessions.rows;
import static io.lakegate.worker.lock.Sessions.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.worker.lock.Sessions.Session;
import io.lakegate.worker.sql.analysis.LockMode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class MembershipTest {
    private final Sessions sessions = new Sessions(2);
    private final MemoryLockLogs.Link link = sessions.links.getFirst();
    private final Session here = sessions.open();
    private final Session there = sessions.open();

    @AfterEach
    void close() {
        sessions.close();
    }

    @Test
    void loneWorkerPostsNoLockUntilAnotherComes() {
        here.lock(rows(0));
        int posts = link.posts;
        for (int row = 1; row < 100; row++) {
            here.lock(rows(row), table(row, LockMode.ACCESS_EXCLUSIVE));
        }
        assertThat(link.posts).isEqualTo(posts);

        assertThat(there.owner.tryLock(List.of(table(7, LockMode.ROW_EXCLUSIVE))))
                .hasSize(1);
        assertThat(there.owner.tryLock(List.of(rows(99, 100)))).containsExactly(rows(99));
    }

    @Test
    void writersTableLocksAreNotPostedUntilAStrongOneIsWanted() {
        here.lock(rows(1));
        there.lock(rows(2));
        int posts;
        int table = 0;
        do {
            posts = link.posts;
            here.lock(table(++table, LockMode.ROW_EXCLUSIVE));
        } while (link.posts > posts);

        assertThat(there.owner.tryLock(List.of(table(table, LockMode.SHARE)))).hasSize(1);
    }

    @Test
    void workerThatIsCutOffLosesItsLocksAndCannotCommit() throws Exception {
        CompletableFuture<Boolean> told = new CompletableFuture<>();
        here.owner.whenLost(() -> told.complete(true));
        here.lock(rows(1));
        Future<Grant> waiting = there.waitFor(rows(1));

        link.cut();
        waiting.get();

        assertThatThrownBy(here.owner::requireHeld).hasMessageContaining("cannot be reached");
        link.mend();
        assertThatThrownBy(here.owner::requireHeld).hasMessageContaining("could not keep");
        assertThat(told.get()).isTrue();
        assertThatThrownBy(() -> here.lock(rows(2))).hasMessageContaining("could not keep");
        here.owner.releaseAll();
        assertThat(here.owner.tryLock(List.of(rows(1, 2)))).containsExactly(rows(1));
        here.owner.requireHeld();
    }

    @Test
    void locksOutlastALostLeaseIfNobodyHasTakenThem() {
        here.lock(rows(1));
        int posts = link.posts;

        link.cut();
        link.mend();
        while (link.posts == posts) {
            here.worker.status(false);
        }

        assertThat(there.owner.tryLock(List.of(rows(1)))).hasSize(1);
        here.owner.requireHeld();
    }
}
