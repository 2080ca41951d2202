/**
 * What stands between a login and a session: the migration check, the pool of workers,
 * and each worker's extensions, Delta tables and lock.
 */
package io.lakegate.it.tenant;
