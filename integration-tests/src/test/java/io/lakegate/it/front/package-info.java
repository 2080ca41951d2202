/** The gateway as a client or an operator first meets it: login, limits, the relay, admin routes and commands. */
package io.lakegate.it.front;
