/** Buffers the rows of a write, and applies their table's rules to them. */
package io.lakegate.worker.staging;
