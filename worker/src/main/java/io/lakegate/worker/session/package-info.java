/** The protocol's state for one client: named statements, portals, Sync, and what interrupts a statement. */
package io.lakegate.worker.session;
