/**
 * Translates queries and expressions: scopes and names, FROM clauses, grouping, windows and subqueries. What a single
 * function, operator or cast becomes is in {@code sql.builtin}.
 */
package io.lakegate.worker.sql.query;
