/**
 * What tests and benchmarks stand on: the packaged product and PostgreSQL as processes, and clients for both.
 * Start at {@link io.lakegate.it.harness.SharedGateway}, or {@link io.lakegate.it.harness.Gateway} for one of your own.
 */
package io.lakegate.it.harness;
