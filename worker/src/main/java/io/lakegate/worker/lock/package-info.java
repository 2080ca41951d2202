/** Locks that hold between all the workers and gateways of a lake: Lakegate's own, and clients' advisory locks. */
package io.lakegate.worker.lock;
