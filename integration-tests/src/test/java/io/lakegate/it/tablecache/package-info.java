/** Local copies of tables, held against the answers of the lake's own files. */
package io.lakegate.it.tablecache;
