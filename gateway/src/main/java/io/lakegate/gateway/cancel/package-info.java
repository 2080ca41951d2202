/** A session's cancel key, and passing a CancelRequest on to the gateway that has its session. */
package io.lakegate.gateway.cancel;
