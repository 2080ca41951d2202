/** Answers that a snapshot fixes for good, and the test of which queries have one. */
package io.lakegate.worker.cache;
