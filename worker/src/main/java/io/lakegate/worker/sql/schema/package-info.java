/**
 * What a statement sees of the database, in PostgreSQL's terms: namespaces, relations and columns with their OIDs.
 * Also where the rows of the system relations come from.
 */
package io.lakegate.worker.sql.schema;
