/** PostgreSQL's type system: which types convert to which, and which function or operator a call means. */
package io.lakegate.worker.sql.types;
