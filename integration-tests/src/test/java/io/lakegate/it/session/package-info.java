/** The protocol's state machine, transactions, settings and errors, held against a live PostgreSQL. */
package io.lakegate.it.session;
