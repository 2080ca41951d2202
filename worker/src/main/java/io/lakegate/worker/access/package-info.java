/**
 * Decides what a session may do: which statements and functions its role and its transaction's mode allow, and which
 * files it may reach.
 */
package io.lakegate.worker.access;
