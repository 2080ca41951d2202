/** The same SQL on Lakegate and on a live PostgreSQL, with the answers compared. */
package io.lakegate.it.differential;
