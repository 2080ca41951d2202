/** Keys, upserts and shared commits under clients that race. */
package io.lakegate.it.write;
