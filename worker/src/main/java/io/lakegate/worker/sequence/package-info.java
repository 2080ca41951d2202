/** How far each sequence has counted: values are reserved durably, in ranges, outside the lake's transactions. */
package io.lakegate.worker.sequence;
