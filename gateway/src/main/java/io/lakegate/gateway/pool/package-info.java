/**
 * Worker processes: starting, watching and stopping them,
 * and sharing out their sessions among the clients of one tenant.
 */
package io.lakegate.gateway.pool;
