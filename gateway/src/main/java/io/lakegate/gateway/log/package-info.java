/** The form of the log: text or JSON, and the escaping that keeps users' text from forging a line or a field. */
package io.lakegate.gateway.log;
