/** Answers that a snapshot fixes for good, and the test of which queries have one. */
@NullMarked
package io.lakegate.worker.cache;

import org.jspecify.annotations.NullMarked;
