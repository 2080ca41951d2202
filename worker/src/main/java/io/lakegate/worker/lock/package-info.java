/** Locks on tables, rows and keys, and advisory locks, which hold between all the workers and gateways of a lake. */
package io.lakegate.worker.lock;
