/**
 * Lakes on every catalog and object store, through a pooler and a proxy,
 * and what the check command says when one of them is set up wrongly.
 */
package io.lakegate.it.storage;
