/** The database lakegate_admin, in which psql reaches the operations. */
@NullMarked
package io.lakegate.gateway.console;

import org.jspecify.annotations.NullMarked;
