/** Time travel, the schema lakegate, maintenance functions, and COPY with the tenant's files. */
package io.lakegate.it.history;
