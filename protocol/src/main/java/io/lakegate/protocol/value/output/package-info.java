/**
 * Writes values in PostgreSQL's text and binary forms. A method that takes an array and a position returns the position
 * after the value, and may touch any of the {@link io.lakegate.protocol.value.output.Digits#ROOM} bytes from its start.
 */
package io.lakegate.protocol.value.output;
