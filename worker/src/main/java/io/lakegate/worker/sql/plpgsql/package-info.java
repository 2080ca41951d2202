/** Parses PL/pgSQL. */
package io.lakegate.worker.sql.plpgsql;
