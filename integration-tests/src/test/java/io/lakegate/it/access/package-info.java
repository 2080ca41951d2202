/** Roles, privileges and row security. */
package io.lakegate.it.access;
