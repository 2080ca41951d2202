/** The syntax of PL/pgSQL, as far as a DO block may use it. */
package io.lakegate.worker.sql.block;
