/** Netty decoders for the wire protocol and the worker link. Only the gateway loads them. */
package io.lakegate.protocol.codec;
