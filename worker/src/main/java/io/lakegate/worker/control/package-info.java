/**
 * The worker's side of its life with the gateway: the control socket that starts,
 * checks and stops it, and the log lines that the gateway merges into its own.
 */
package io.lakegate.worker.control;
