/** Faults of DuckDB and DuckLake. Each test shows one in a plain DuckDB, and the right answer in Lakegate. */
package io.lakegate.it.remedy;
