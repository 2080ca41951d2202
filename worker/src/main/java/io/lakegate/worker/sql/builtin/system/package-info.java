/**
 * Rules for the catalog's types and for the functions that tell of the session and the database's objects.
 * Also the rows that every PostgreSQL has: its built-in types, functions and operators.
 */
package io.lakegate.worker.sql.builtin.system;
