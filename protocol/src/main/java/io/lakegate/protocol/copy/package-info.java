/** COPY's options, and the splitting of its text, CSV and binary streams into rows and fields. */
package io.lakegate.protocol.copy;
