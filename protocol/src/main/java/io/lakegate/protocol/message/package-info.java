/** The messages of PostgreSQL's protocol 3.0: what a client sends, and what a server answers. */
package io.lakegate.protocol.message;
