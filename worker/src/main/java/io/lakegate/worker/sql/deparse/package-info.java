/** Prints expressions as PostgreSQL's catalog does. */
package io.lakegate.worker.sql.deparse;
