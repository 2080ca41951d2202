package io.lakegate.gateway.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.Folders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gateways that take turns at a folder. A catalog here is only a header with an iteration, and a mark. */
class TransfersTest {
    @TempDir
    Path root;

    private final List<LocalCatalog> opened = new ArrayList<>();

    private record Run(LocalCatalog local, Lease lease, Transfers transfers) {
        Run commit(int iteration, char mark) throws IOException {
            ByteBuffer bytes = ByteBuffer.allocate(3 * 4096).order(ByteOrder.LITTLE_ENDIAN);
            Files.write(
                    local.file(),
                    bytes.putChar(0, mark).putLong(4096 + 8, iteration).array());
            return this;
        }

        Run upload() throws IOException {
            transfers.upload(_ -> {}, "");
            return this;
        }

        void stop() throws IOException {
            lease.release("");
            crash();
        }

        void crash() throws IOException {
            local.close();
        }

        char mark() throws IOException {
            return markOf(local.file());
        }
    }

    private static char markOf(Path file) throws IOException {
        return (char) Files.readAllBytes(file)[0];
    }

    private Run connect(String disk) throws IOException {
        SyncFolder remote = new DiskSyncFolder(root.resolve("shelf"));
        LocalCatalog local = new LocalCatalog(root.resolve(disk).resolve("c.db"));
        opened.add(local);
        Lease lease = new Lease(remote, Transfers.folderOf("c.db"), local.disk(), "gateway " + disk);
        return new Run(local, lease, new Transfers("t", local, remote, lease, "c.db"));
    }

    private Run start(String disk) throws IOException {
        Run run = connect(disk);
        run.lease().acquire();
        run.transfers().reconcile();
        return run;
    }

    private List<Path> named(String folder, String part) throws IOException {
        try (Stream<Path> files = Files.list(root.resolve(folder))) {
            return files.filter(file -> file.getFileName().toString().contains(part))
                    .sorted()
                    .toList();
        }
    }

    private void letLeaseExpire() throws IOException {
        Path record = named("shelf/c.db.lakegate", "lease-").getLast();
        Files.writeString(record, Files.readString(record).replaceFirst("expires=\\d+", "expires=1"));
    }

    @AfterEach
    void close() throws IOException {
        for (LocalCatalog local : opened) {
            local.close();
        }
    }

    @Test
    void afterACrashTheLocalFileIsAheadAndItsGatewayNeedNotWait() throws IOException {
        start("a").commit(1, 'x').upload().commit(2, 'y').crash();

        assertThatThrownBy(() -> start("b")).hasMessageContaining("gateway a");
        assertThat(start("a").upload().mark()).isEqualTo('y');
        assertThat(markOf(root.resolve("shelf/c.db"))).isEqualTo('y');
    }

    @Test
    void aGatewayThatComesBackFetchesWhatAnotherHasDone() throws IOException {
        start("a").commit(1, 'x').upload().stop();
        start("b").commit(2, 'y').upload().stop();

        assertThat(start("a").upload().mark()).isEqualTo('y');
        assertThat(named("a", "replaced")).isEmpty();
    }

    @Test
    void whenBothHaveGoneOnTheLocalFileIsSetAside() throws IOException {
        start("a").commit(1, 'x').upload().commit(5, 'a').crash();
        letLeaseExpire();
        start("b").commit(2, 'b').upload().stop();

        assertThat(start("a").upload().mark()).isEqualTo('b');
        assertThat(markOf(named("a", "replaced").getFirst())).isEqualTo('a');
    }

    @Test
    void anOlderFilePutInPlaceIsNotUploaded() throws IOException {
        start("a").commit(2, 'y').upload().commit(1, 'x').stop();

        assertThat(start("a").upload().mark()).isEqualTo('y');
    }

    @Test
    void aStoreThatHasGoneBackDoesNotReplaceTheLocalFile() throws IOException {
        Run run = start("a").commit(1, 'x').upload();
        Path first = named("shelf/c.db.lakegate", "lease-").getLast();
        String record = Files.readString(first);
        run.commit(2, 'y').upload().stop();
        Files.writeString(named("shelf/c.db.lakegate", "lease-").getLast(), record);

        start("a").upload().stop();

        assertThat(start("b").mark()).isEqualTo('y');
    }

    @Test
    void aHolderThatHasSleptCannotUpload() throws IOException {
        Run sleeper = start("a").commit(1, 'x').upload();
        letLeaseExpire();
        start("b").commit(2, 'b').upload().commit(3, 'c').upload();

        assertThatThrownBy(() -> sleeper.commit(9, 'z').upload()).hasMessageContaining("gateway b");
        assertThat(sleeper.lease().isHeld()).isFalse();
        letLeaseExpire();
        assertThat(start("c").mark()).isEqualTo('c');
        assertThat(markOf(root.resolve("shelf/c.db"))).isEqualTo('c');
    }

    @Test
    void anUnrelatedLocalCatalogIsRefused() throws IOException {
        start("a").commit(1, 'x').upload().stop();
        connect("b").commit(7, 'q').crash();

        assertThatThrownBy(() -> start("b")).hasMessageContaining("different catalogs");
        assertThat(markOf(root.resolve("b/c.db"))).isEqualTo('q');
    }

    @Test
    void aDamagedCopyIsNotInstalled() throws IOException {
        start("a").commit(1, 'x').upload().stop();
        Folders.delete(root.resolve("a"));
        Files.writeString(named("shelf/c.db.lakegate", "copy-").getLast(), "torn");

        assertThatThrownBy(() -> start("a")).hasMessageContaining("damaged");
        assertThat(root.resolve("a/c.db")).doesNotExist();
    }

    @Test
    void oldRecordsAndCopiesAreRemoved() throws IOException {
        Run run = start("a");
        for (int i = 1; i <= 6; i++) {
            run.commit(i, 'x').upload();
        }

        assertThat(named("shelf/c.db.lakegate", "copy-")).hasSize(2);
        assertThat(named("shelf/c.db.lakegate", "lease-")).hasSize(2);
    }
}
