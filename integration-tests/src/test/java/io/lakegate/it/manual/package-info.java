/**
 * Holds the manual to the product: its examples run and print what it shows, and its links lead somewhere.
 */
package io.lakegate.it.manual;
