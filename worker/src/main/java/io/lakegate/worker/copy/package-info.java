/** COPY, to and from a client or a file. */
package io.lakegate.worker.copy;
