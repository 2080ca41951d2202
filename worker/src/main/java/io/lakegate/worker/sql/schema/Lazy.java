package io.lakegate.worker.sql.schema;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is worked out when first asked for. Threads that race may each do the work, and none waits. */
public final class Lazy<T> implements Supplier<T> {
    private final Supplier<T> work;
    private volatile @Nullable T value;

    public Lazy(Supplier<T> work) {
        this.work = work;
    }

    @Override
    public T get() {
        T known = value;
        if (known == null) {
            known = work.get();
            value = known;
        }
        return known;
    }
}
