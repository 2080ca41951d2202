/** The rows of pg_catalog and information_schema, and the table function through which DuckDB reads them. */
package io.lakegate.worker.catalog.system;
