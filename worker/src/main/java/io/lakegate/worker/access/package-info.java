/** Decides what a session may do: its role, and the files that it may reach. */
package io.lakegate.worker.access;
