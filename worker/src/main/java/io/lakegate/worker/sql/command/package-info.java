/** Tells what kind of statement a client sent, and parses the kinds that a session carries out itself. */
package io.lakegate.worker.sql.command;
