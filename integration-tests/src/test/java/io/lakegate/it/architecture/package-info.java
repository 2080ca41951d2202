/**
 * The rules of docs/architecture.md that a tool can hold: which code may depend on which.
 * They run over the compiled classes of all modules.
 */
package io.lakegate.it.architecture;
