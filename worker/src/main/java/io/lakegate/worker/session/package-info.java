/**
 * One client's protocol state (messages, named statements, portals, interrupts) and the commands that need no DuckDB.
 * It also builds the session's other parts, and gives each command its plan.
 */
package io.lakegate.worker.session;
