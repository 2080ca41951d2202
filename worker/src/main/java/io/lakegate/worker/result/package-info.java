/**
 * What a session sends its client: the link to the gateway, notices, and rows that stream, wait in a spool or
 * belong to a cursor. It knows nothing of statements or transactions.
 */
package io.lakegate.worker.result;
