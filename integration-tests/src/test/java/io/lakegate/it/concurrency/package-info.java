/** What concurrent clients are promised: isolation, locks and foreign keys, on one worker and on two. */
package io.lakegate.it.concurrency;
