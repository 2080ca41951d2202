/**
 * Keeps a lake healthy from inside its worker: the steps of CHECKPOINT, and the examination behind {@code doctor}.
 * It knows which transactions are open, so that nothing they need is expired or deleted.
 */
@NullMarked
package io.lakegate.worker.upkeep;

import org.jspecify.annotations.NullMarked;
