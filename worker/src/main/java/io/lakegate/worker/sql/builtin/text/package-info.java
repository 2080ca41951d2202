/** Rules for strings, patterns, bytes and bits, and for numbers written by a template. */
package io.lakegate.worker.sql.builtin.text;
