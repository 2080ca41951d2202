/** Logged-in sessions: carries each one's bytes between its client and its worker, and knows what it is doing. */
package io.lakegate.gateway.relay;
