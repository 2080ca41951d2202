/**
 * The one list of rules, and the families of them that belong to no single kind of value. Here and in the packages
 * below, {@code call} is what a rule translates, and {@code a} is one row's arguments to a Java function.
 */
package io.lakegate.worker.sql.builtin;
