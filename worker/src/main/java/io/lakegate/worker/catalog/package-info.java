/**
 * Builds the catalog that statements see from the lake's metadata, the session's own objects and the Delta tables,
 * and serves it to DuckDB as pg_catalog and information_schema.
 */
@NullMarked
package io.lakegate.worker.catalog;

import org.jspecify.annotations.NullMarked;
