/** What a gateway and its workers say to each other over Unix sockets. */
package io.lakegate.protocol.link;
