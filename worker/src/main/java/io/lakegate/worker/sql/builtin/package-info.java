/** The one list of rules, and the families of them that belong to no single kind of value. */
package io.lakegate.worker.sql.builtin;
