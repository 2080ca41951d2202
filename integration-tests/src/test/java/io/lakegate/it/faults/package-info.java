/** Faults under a mixed load, limits on memory and spill, and the soak. */
package io.lakegate.it.faults;
