// The admin API. The types hold the members of openapi.json's schemas that the page reads.

/**
 * @typedef {object} Tenant
 * @property {string} name
 * @property {string} state
 * @property {number} sessions
 * @property {{version: string | null, needed: boolean, error: string | null}} migration
 * @property {string | null} last_checkpoint
 * @property {string | null} checkpoint_error
 */

/**
 * @typedef {object} WorkerProcess
 * @property {number} pid
 * @property {string} tenant
 * @property {string} state
 * @property {number} sessions
 * @property {number | null} memory_bytes
 * @property {string} started
 */

/**
 * @typedef {object} Query
 * @property {number} pid
 * @property {string} user
 * @property {string} tenant
 * @property {"running" | "finished"} state
 * @property {string} started
 * @property {number} duration_ms
 * @property {number | null} progress
 * @property {number | null} rows
 * @property {string | null} sqlstate
 * @property {string} query
 */

/**
 * @typedef {object} Sample
 * @property {string} time
 * @property {number} statements_per_second
 * @property {number} errors_per_second
 * @property {number} rows_per_second
 * @property {number | null} mean_ms
 * @property {number | null} p95_ms
 * @property {number} waiting
 */

/** @typedef {{phase: string, tenants: Tenant[], workers: WorkerProcess[], queries: Query[], history: Sample[]}} Status */

const PATIENCE_MS = 10_000;

/** The gateway does not know the token. */
export class Refused extends Error {}

/**
 * Addresses are relative, so that the page also works under a proxy's prefix.
 * @param {string} token
 * @param {string} method
 * @param {string} route
 */
async function call(token, method, route) {
  // No header can hold such a token, and fetch would fail as it does when the gateway is down.
  if (/[^ -\xff]/.test(token)) {
    throw new Refused();
  }
  const response = await fetch(`api/v1/${route}`, {
    method,
    headers: { Authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.status === 401) {
    throw new Refused();
  }
  const body = await response.json();
  if (!response.ok) {
    throw new Error(body.error);
  }
  return body;
}

/**
 * @param {string} token
 * @returns {Promise<Status>}
 */
export async function readStatus(token) {
  const [ready, tenants, workers, queries, history] = await Promise.all([
    fetch("ready", { signal: AbortSignal.timeout(PATIENCE_MS) }).then((response) => response.json()),
    ...["tenants", "workers", "queries", "history"].map((route) => call(token, "GET", route)),
  ]);
  return { phase: ready.status, tenants, workers, queries, history };
}

/**
 * @param {string} token
 * @param {number} pid
 */
export async function cancel(token, pid) {
  await call(token, "POST", `sessions/${pid}/cancel`);
}
