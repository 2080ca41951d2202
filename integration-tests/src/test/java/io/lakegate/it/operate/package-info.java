/** Seeing and changing a running gateway. */
package io.lakegate.it.operate;
