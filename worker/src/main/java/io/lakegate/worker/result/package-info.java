/** The rows that a statement gives, and the session's link to its client. */
package io.lakegate.worker.result;
