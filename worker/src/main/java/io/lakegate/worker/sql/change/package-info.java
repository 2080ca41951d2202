/**
 * The rules of a table, the fast paths that they allow, and the plan of a staged write: queries whose rows are buffered,
 * checked and then applied. Translation fills these in, and {@code staging} carries them out.
 */
package io.lakegate.worker.sql.change;
