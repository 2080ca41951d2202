package io.lakegate.gateway.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.Installation;
import io.lakegate.config.TenantConfig;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Streams a {@link BackupFile} to disk, with mode 600. */
final class BackupWriter implements AutoCloseable {
    private static final long PROGRESS_NANOS = Duration.ofSeconds(2).toNanos();
    private static final int BUFFER = 1 << 16;

    @FunctionalInterface
    interface Content {
        void writeTo(OutputStream out) throws IOException, SQLException;
    }

    private final Properties manifest = new Properties();
    private final Instant began = Instant.now();
    private final Consumer<String> progress;
    private final Path path;
    private final FileChannel file;
    private final ZipOutputStream zip;

    BackupWriter(Path path, Consumer<String> progress) throws IOException {
        this.progress = progress;
        this.path = path;
        file = FileChannel.open(
                path,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        zip = new ZipOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER));
        zip.setLevel(Deflater.BEST_SPEED);
    }

    /** The label is what progress lines call the entry. */
    void add(String name, String label, Content content) throws IOException, SQLException {
        ZipEntry entry = new ZipEntry(name);
        zip.putNextEntry(entry);
        OutputStream out = new BufferedOutputStream(new Reporting(label), BUFFER);
        content.writeTo(out);
        out.flush();
        zip.closeEntry();
        manifest.setProperty(BackupFile.SIZE_PREFIX + name, Long.toString(entry.getSize()));
        progress.accept("saved %s: %,d bytes".formatted(label, entry.getSize()));
    }

    void note(String key, String value) {
        manifest.setProperty(key, value);
    }

    void finish(TenantConfig tenant, LakeFacts facts) throws IOException {
        note("format", BackupFile.FORMAT);
        note("lakegate", Installation.LAKEGATE_VERSION);
        note("created", began.truncatedTo(ChronoUnit.SECONDS).toString());
        note("tenant", tenant.name());
        note("catalog", tenant.catalog().type());
        note("data_path", tenant.storage().dataPath());
        note("lake.version", facts.version());
        note("lake.snapshot", facts.snapshot());
        note("lake.id", facts.id());
        StringWriter text = new StringWriter();
        manifest.store(text, "A Lakegate catalog backup. Put it back with: lakegate restore");
        zip.putNextEntry(new ZipEntry(BackupFile.MANIFEST));
        zip.write(text.toString().getBytes(UTF_8));
        zip.setComment(" ".repeat(BackupFile.SEAL_LENGTH));
        zip.finish();
        zip.flush();
        file.write(UTF_8.encode(BackupFile.sealFor(path)), file.size() - BackupFile.SEAL_LENGTH);
        file.force(true);
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    private final class Reporting extends OutputStream {
        private final String label;
        private long bytes;
        private long reported = System.nanoTime();

        Reporting(String label) {
            this.label = label;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] source, int offset, int length) throws IOException {
            zip.write(source, offset, length);
            bytes += length;
            if (System.nanoTime() - reported > PROGRESS_NANOS) {
                reported = System.nanoTime();
                progress.accept("saving %s: %,d bytes so far".formatted(label, bytes));
            }
        }
    }
}
