/** What a gateway does for a lake in the background: CHECKPOINT on a schedule, and a PostgreSQL catalog's indexes. */
package io.lakegate.gateway.upkeep;
