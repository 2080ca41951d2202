package io.lakegate.worker.lock;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import io.lakegate.worker.lock.Entry.Claim;
import io.lakegate.worker.lock.Entry.Wait;
import io.lakegate.worker.sql.analysis.LockMode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What a worker tells the others at one time. Hearing it twice does no harm. A change of the stored form, or of the
 * names of the enums in it, needs a new version of {@link ServerLockLog}'s table.
 *
 * @param isWhole whether it replaces all that the worker has told before
 * @param asks what the worker wants the others to tell
 * @param removed the numbers of entries
 */
record Bulletin(boolean isWhole, Disclosure tells, Disclosure asks, List<Long> removed, List<Entry> added) {
    String encode() {
        WireBuffer out = new WireBuffer();
        out.putByte(isWhole ? 1 : 0).putCString(tells.name()).putCString(asks.name());
        putList(out, removed, out::putLong);
        putList(out, added, entry -> {
            out.putLong(entry.number())
                    .putLong(entry.party().id())
                    .putInt(entry.party().pid());
            putList(out, entry.locks(), lock -> put(out, lock));
            out.putByte(entry instanceof Wait ? 1 : 0);
            if (entry instanceof Wait wait) {
                out.putLong(wait.ticket()).putLong(wait.since()).putLong(wait.deadline());
                putList(out, wait.followers(), out::putLong);
            }
        });
        return Base64.getEncoder().encodeToString(Arrays.copyOf(out.array(), out.size()));
    }

    private static void put(WireBuffer out, Lock lock) {
        out.putCString(lock.space().name())
                .putLong(lock.object())
                .putCString(lock.mode().name());
        Ranges ranges = lock.ranges();
        out.putInt(ranges.count());
        for (int i = 0; i < ranges.count(); i++) {
            out.putLong(ranges.first(i)).putLong(ranges.last(i));
        }
    }

    private static <T> void putList(WireBuffer out, List<T> items, Consumer<T> put) {
        out.putInt(items.size());
        items.forEach(put);
    }

    static Bulletin decode(String text) {
        WireReader in = new WireReader(ByteBuffer.wrap(Base64.getDecoder().decode(text)));
        return new Bulletin(
                in.readByte() != 0,
                Disclosure.valueOf(in.readCString()),
                Disclosure.valueOf(in.readCString()),
                readList(in, in::readLong),
                readList(in, () -> readEntry(in)));
    }

    private static Entry readEntry(WireReader in) {
        long number = in.readLong();
        Party party = new Party(in.readLong(), in.readInt());
        List<Lock> locks = readList(in, () -> readLock(in));
        return in.readByte() == 0
                ? new Claim(number, party, locks.getFirst())
                : new Wait(
                        number, party, locks, in.readLong(), in.readLong(), in.readLong(), readList(in, in::readLong));
    }

    private static Lock readLock(WireReader in) {
        Lock lock = new Lock(
                Space.valueOf(in.readCString()), in.readLong(), LockMode.valueOf(in.readCString()), Ranges.NONE);
        Ranges.Builder ranges = new Ranges.Builder();
        for (int left = in.readInt(); left > 0; left--) {
            ranges.add(in.readLong(), in.readLong());
        }
        return lock.on(ranges.build());
    }

    private static <T> List<T> readList(WireReader in, Supplier<T> item) {
        return Stream.generate(item).limit(in.readInt()).toList();
    }
}
