/** What the gateway's sockets share: the platform's Netty transport, and how a client is written to and let go. */
package io.lakegate.gateway.net;
