/** The choice of Netty transport for this platform, for TCP and Unix sockets alike. */
package io.lakegate.gateway.net;
