/** Takes clients' values into the engine: the parameters of a statement, and the rows of a COPY FROM. */
package io.lakegate.worker.load;
