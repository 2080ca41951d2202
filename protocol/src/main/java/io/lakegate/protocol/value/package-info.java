/** PostgreSQL's types, and the text and binary forms of their values. */
package io.lakegate.protocol.value;
