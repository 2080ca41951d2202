/** Translates queries and expressions. */
package io.lakegate.worker.sql.query;
