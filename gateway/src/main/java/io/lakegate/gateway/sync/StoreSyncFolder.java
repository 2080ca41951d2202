package io.lakegate.gateway.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.opendal.OpenDALException;
import org.apache.opendal.Operator;
import org.apache.opendal.WriteOptions;

/** A sync folder in an object store, through OpenDAL. */
final class StoreSyncFolder implements SyncFolder {
    private static final int PART_BYTES = 8 << 20;
    private static final Duration REQUEST_TIME_LIMIT = Duration.ofSeconds(8);
    private static final Duration PART_TIME_LIMIT = Duration.ofSeconds(60);

    /** OpenDAL's calls block in native code, and have no time limit of their own. */
    private static final ExecutorService CALLS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("store-", 1).daemon().factory());

    private final Storage.Remote folder;
    private StoreLogin login;
    private Operator operator;

    StoreSyncFolder(Storage.Remote folder) throws IOException {
        this.folder = folder;
        this.login = StoreLogin.of(folder);
        this.operator = open(login);
    }

    @FunctionalInterface
    private interface Request<T> {
        T send(Operator store) throws IOException;
    }

    @Override
    public boolean create(String name, String text) throws IOException {
        return call(name, REQUEST_TIME_LIMIT, store -> {
            try {
                store.write(name, text, WriteOptions.builder().ifNotExists(true).build());
                return true;
            } catch (OpenDALException e) {
                // Azure answers 409 where S3 answers 412, and OpenDAL has no code for that.
                if (e.getCode() == OpenDALException.Code.ConditionNotMatch || has(store, name)) {
                    return false;
                }
                throw e;
            }
        });
    }

    @Override
    public String read(String name) throws IOException {
        return call(name, REQUEST_TIME_LIMIT, store -> new String(store.read(name), UTF_8));
    }

    @Override
    public boolean exists(String name) throws IOException {
        return call(name, REQUEST_TIME_LIMIT, store -> has(store, name));
    }

    private static boolean has(Operator store, String name) {
        try {
            store.stat(name);
            return true;
        } catch (OpenDALException e) {
            if (e.getCode() == OpenDALException.Code.NotFound) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public List<String> list(String name) throws IOException {
        return call(
                name,
                REQUEST_TIME_LIMIT,
                store -> store.list(name).stream()
                        .map(entry -> entry.getPath().substring(entry.getPath().lastIndexOf('/') + 1))
                        .filter(bare -> !bare.isEmpty())
                        .toList());
    }

    @Override
    public void upload(Path file, String name) throws IOException {
        long size = Files.size(file);
        call(name, PART_TIME_LIMIT.multipliedBy(1 + size / PART_BYTES), store -> {
            // Closing the stream publishes the object, so a failure must leave it open.
            OutputStream object = store.createOutputStream(name, (int) Math.clamp(size, 1, PART_BYTES));
            Files.copy(file, object);
            object.close();
            return size;
        });
    }

    @Override
    public void download(String name, Path file) throws IOException {
        long size = call(name, REQUEST_TIME_LIMIT, store -> store.stat(name).getContentLength());
        try (OutputStream out = Files.newOutputStream(file)) {
            for (long done = 0; done < size; done += PART_BYTES) {
                long offset = done;
                out.write(call(
                        name, PART_TIME_LIMIT, store -> store.read(name, offset, Math.min(PART_BYTES, size - offset))));
            }
        }
    }

    @Override
    public void delete(String name) throws IOException {
        call(name, REQUEST_TIME_LIMIT, store -> {
            store.delete(name);
            return name;
        });
    }

    private <T> T call(String name, Duration limit, Request<T> request) throws IOException {
        Operator store = operator();
        Callable<T> work = () -> request.send(store);
        try {
            return CALLS.submit(work).get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof OpenDALException refusal) {
                throw refusal.getCode() == OpenDALException.Code.NotFound
                        ? new NoSuchFileException(folder.url() + name)
                        : new IOException(folder.url() + name + ": " + reason(refusal));
            }
            throw new IOException(folder.url() + name + ": " + e.getCause(), e);
        } catch (TimeoutException e) {
            throw new IOException("%s%s: no answer in %d s".formatted(folder.url(), name, limit.toSeconds()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
    }

    /** A key that comes from a file may have been rotated. The old operator stays open, as a call may be using it. */
    private synchronized Operator operator() throws IOException {
        StoreLogin current = StoreLogin.of(folder);
        if (!current.equals(login)) {
            operator = open(current);
            login = current;
        }
        return operator;
    }

    private static Operator open(StoreLogin login) throws IOException {
        try {
            return Operator.of(login.service(), login.settings());
        } catch (OpenDALException e) {
            throw new IOException(reason(e));
        } catch (LinkageError e) {
            throw new IOException("cannot load OpenDAL's native library: " + e, e);
        }
    }

    /** The rest of OpenDAL's report quotes the request, whose URL may hold a signature. */
    private static String reason(OpenDALException refusal) {
        String report = String.valueOf(refusal.getMessage());
        String first = report.lines().findFirst().orElse("");
        return first.replaceFirst(", context: \\{.*} =>", ":").replaceAll("\\?[^\\s\")]+", "");
    }
}
