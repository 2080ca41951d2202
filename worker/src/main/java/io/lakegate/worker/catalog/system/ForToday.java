package io.lakegate.worker.catalog.system;

import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Schemas;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value that follows from one state of the schemas, which keeps it, and from today's grants. Under an old snapshot, or
 * beside a session's own objects, those can change while the state stays the same.
 */
final class ForToday<T> {
    /** The reference is weak, so that one state does not keep all the later ones. */
    private record Kept<T>(WeakReference<Schemas> today, T value) {}

    private volatile @Nullable Kept<T> kept;

    T get(Catalog catalog, Supplier<T> work) {
        Schemas today = catalog.rights().basis().today();
        Kept<T> known = kept;
        if (known == null || !known.today().refersTo(today)) {
            known = new Kept<>(new WeakReference<>(today), work.get());
            kept = known;
        }
        return known.value();
    }
}
