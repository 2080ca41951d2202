/** The operating system's wall round a worker, by itself. */
package io.lakegate.it.sandbox;
