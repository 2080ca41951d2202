/**
 * The model of the schemas that statements see. It is built from the lake's metadata and the Delta tables, with the
 * session's temporary objects and uncommitted DDL laid over them.
 */
package io.lakegate.worker.catalog;
