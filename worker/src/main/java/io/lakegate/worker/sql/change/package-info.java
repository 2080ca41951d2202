/**
 * The rules of a table, the fast paths that they allow, and the plan of a staged write: queries whose rows are buffered,
 * checked and then applied. It holds no logic of translation or of execution.
 */
package io.lakegate.worker.sql.change;
