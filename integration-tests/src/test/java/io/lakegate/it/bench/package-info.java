/**
 * The benchmark behind bin/bench: Lakegate, PostgreSQL, embedded DuckDB and peers on the same data in one run.
 * To add a measure, write a {@link io.lakegate.it.bench.Workload} and list it in {@link io.lakegate.it.bench.Bench}.
 */
package io.lakegate.it.bench;
