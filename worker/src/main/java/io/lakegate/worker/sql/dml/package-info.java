/** Translates INSERT, UPDATE, DELETE and MERGE. */
package io.lakegate.worker.sql.dml;
