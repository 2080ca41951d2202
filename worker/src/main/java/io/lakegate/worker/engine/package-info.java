/** DuckDB through its C API. Raw memory stays in this package, and every call blocks the thread that makes it. */
package io.lakegate.worker.engine;
