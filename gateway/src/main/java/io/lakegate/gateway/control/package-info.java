/** The control database, which holds what is made at run time and belongs in no lake: the logins that SQL has made. */
package io.lakegate.gateway.control;
