/** What users and tenants cannot reach, and what stays secret. */
package io.lakegate.it.isolation;
