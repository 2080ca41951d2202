/** Reads a statement as PostgreSQL would, finding each name and type, and writes it again for DuckDB. */
package io.lakegate.worker.sql.translate;
