/** Decides what SQL may do: which statements, functions, names and files. It reads tokens, so it holds in both dialects. */
package io.lakegate.worker.sql.gate;
