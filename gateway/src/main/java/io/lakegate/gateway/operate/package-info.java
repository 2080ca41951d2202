/** What an operator can see and do. The admin API and the console are two ways into the same operations. */
package io.lakegate.gateway.operate;
