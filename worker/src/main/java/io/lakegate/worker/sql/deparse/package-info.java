/**
 * Checks the expressions that a table keeps, such as checks and index keys, and prints them as PostgreSQL's catalog
 * does. The records hold the printed forms.
 */
package io.lakegate.worker.sql.deparse;
