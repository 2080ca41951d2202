/** Seeded generators of queries and of tables' histories, with PostgreSQL as the oracle. */
package io.lakegate.it.generated;
