/**
 * The tree of a PL/pgSQL routine, and its parser. Its expressions and SQL stay text, which the package {@code routine}
 * runs.
 */
package io.lakegate.worker.sql.plpgsql;
