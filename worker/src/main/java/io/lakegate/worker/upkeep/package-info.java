/**
 * Keeps a lake healthy from inside its worker: the steps of CHECKPOINT, and the examination behind {@code doctor}.
 * It knows which transactions are open, so that nothing they need is expired or deleted.
 */
package io.lakegate.worker.upkeep;
