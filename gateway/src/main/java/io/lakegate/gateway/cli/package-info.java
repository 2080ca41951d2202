/** The {@code lakegate} command line: a class for each command. */
package io.lakegate.gateway.cli;
