/** What every part of the wire protocol shares: SQLSTATEs, the error that carries one, and the output buffer. */
package io.lakegate.protocol;
