/** The database lakegate_admin, in which psql reaches the operations. */
package io.lakegate.gateway.console;
