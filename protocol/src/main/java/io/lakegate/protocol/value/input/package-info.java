/**
 * PostgreSQL's input rules: from a value's text or binary form to a primitive or a Datum, with PostgreSQL's errors.
 * Text is UTF-8 that has passed {@link io.lakegate.protocol.value.input.Utf8}, given as a range of an array.
 */
package io.lakegate.protocol.value.input;
