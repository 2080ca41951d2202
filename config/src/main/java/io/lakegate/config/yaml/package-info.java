/**
 * Turns a YAML file into the typed configuration.
 * It owns the keys, their defaults, and the messages for a file that is wrong.
 */
package io.lakegate.config.yaml;
