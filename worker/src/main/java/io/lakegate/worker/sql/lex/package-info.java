/** SQL text as tokens, by PostgreSQL's rules, and text made from it that remembers where each part came from. */
package io.lakegate.worker.sql.lex;
