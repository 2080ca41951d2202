// What the page shows of a gateway's status.

/** @import { Query, Status, Tenant, WorkerProcess } from "./api.js" */
/** @import { Column } from "./table.js" */
import { Chart, LINEAR, LOGARITHMIC } from "./chart.js";
import { badge, byId, element, show } from "./dom.js";
import { age, bytes, count, duration, NONE, rounded } from "./format.js";
import { Table } from "./table.js";

/** By the gateway's clock, which may differ from the browser's. */
let now = Date.now();

const charts = [
  new Chart(byId("throughput"), rounded, LINEAR, [
    { name: "All", tone: "accent", value: (sample) => sample.statements_per_second },
    { name: "Failed", tone: "bad", value: (sample) => sample.errors_per_second },
  ]),
  new Chart(byId("rows"), rounded, LINEAR, [
    { name: "Returned or changed", tone: "accent", value: (sample) => sample.rows_per_second },
  ]),
  new Chart(byId("latency"), duration, LOGARITHMIC, [
    { name: "Mean", tone: "accent", value: (sample) => sample.mean_ms },
    { name: "95th percentile", tone: "warn", value: (sample) => sample.p95_ms },
  ]),
];

/** @type {Column<Query>[]} */
const QUERY_COLUMNS = [
  ["Session", "name", (query) => String(query.pid)],
  ["Tenant", "name", (query) => query.tenant],
  ["User", "name", (query) => query.user],
  ["Query", "wide", (query) => element("code", "sql", query.query)],
  ["Time", "number", (query) => duration(query.duration_ms)],
];

/** @type {Table<Query>} */
const running = new Table(byId("running"), {
  empty: "No query is running.",
  key: (query) => `${query.pid} ${query.started}`,
  columns: [...QUERY_COLUMNS, ["Progress", "name", progress], ["Action", "number", cancelButton]],
});

/** @type {Table<Query>} */
const slow = new Table(byId("slow"), {
  empty: "No query has taken as long as log.slow_query.",
  key: (query) => `${query.pid} ${query.started}`,
  columns: [
    ...QUERY_COLUMNS,
    ["Rows", "number", (query) => count(query.rows)],
    ["Outcome", "name", outcome],
    ["Started", "number", (query) => ago(query.started)],
  ],
});

/** @type {Table<Tenant>} */
const tenants = new Table(byId("tenants"), {
  empty: "There are no tenants.",
  key: (tenant) => tenant.name,
  columns: [
    ["Name", "name", (tenant) => tenant.name],
    ["State", "", (tenant) => badge(tenant.state)],
    ["Sessions", "number", (tenant) => count(tenant.sessions)],
    ["Lake", "", migration],
    ["Last checkpoint", "", checkpoint],
  ],
});

/** @type {Table<WorkerProcess>} */
const workers = new Table(byId("workers"), {
  empty: "No worker is running. A tenant's first client starts one.",
  key: (worker) => String(worker.pid),
  columns: [
    ["Process", "name", (worker) => String(worker.pid)],
    ["Tenant", "", (worker) => worker.tenant],
    ["State", "", (worker) => badge(worker.state)],
    ["Sessions", "number", (worker) => count(worker.sessions)],
    ["Memory", "number", (worker) => bytes(worker.memory_bytes)],
    ["Age", "number", (worker) => age(worker.started, now)],
  ],
});

/** @param {Query} query */
function progress(query) {
  if (query.progress === null) {
    return element("span", "quiet", "no estimate");
  }
  const bar = element("progress");
  bar.max = 100;
  bar.value = query.progress;
  return element("span", "", bar, `${query.progress}%`);
}

/** @param {Query} query */
function cancelButton(query) {
  const button = element("button", "", "Cancel");
  button.dataset.cancel = String(query.pid);
  button.ariaLabel = `Cancel the query of session ${query.pid}`;
  return button;
}

/** @param {Query} query */
function outcome(query) {
  if (query.sqlstate === "00000") {
    return element("span", "badge good", "done");
  }
  return query.sqlstate === "57014" ? badge("cancelled") : element("span", "badge bad", `error ${query.sqlstate}`);
}

/** @param {string} time */
function ago(time) {
  const text = element("time", "name", `${age(time, now)} ago`);
  text.title = new Date(time).toLocaleString();
  return text;
}

/**
 * @param {Node | string} content
 * @param {string | null} error
 */
function withError(content, error) {
  return error === null ? content : element("div", "", content, element("span", "detail bad", error));
}

/** @param {Tenant} tenant */
function migration({ migration: { version, needed, error } }) {
  if (version === null) {
    return withError(element("span", "quiet", "not opened"), error);
  }
  return withError(needed ? badge(`${version}, needs migration`) : `DuckLake ${version}`, error);
}

/** @param {Tenant} tenant */
function checkpoint(tenant) {
  const last = tenant.last_checkpoint;
  return withError(last === null ? element("span", "quiet", "none yet") : ago(last), tenant.checkpoint_error);
}

/** @param {Tenant} tenant */
function isTroubled(tenant) {
  return tenant.migration.error !== null || tenant.migration.needed || tenant.checkpoint_error !== null;
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** @param {Status} status */
function showTotals(status) {
  const troubled = status.tenants.filter(isTroubled).length;
  const sizes = status.workers.flatMap((worker) => worker.memory_bytes ?? []);
  show(byId("total-sessions"), count(sum(status.tenants.map((tenant) => tenant.sessions))));
  show(byId("total-running"), count(status.queries.filter((query) => query.state === "running").length));
  show(byId("total-waiting"), count(status.history.at(-1)?.waiting ?? null));
  show(byId("total-troubled"), element("span", troubled > 0 ? "bad" : "", count(troubled)));
  show(byId("total-workers"), count(status.workers.length));
  show(byId("total-memory"), sizes.length > 0 ? bytes(sum(sizes)) : NONE);
}

/**
 * @param {Status} status
 * @param {string} filter words that a row must all hold
 */
export function showStatus(status, filter) {
  const newest = status.history.at(-1);
  now = newest ? Date.parse(newest.time) : Date.now();
  showTotals(status);
  for (const chart of charts) {
    chart.update(status.history);
  }

  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const filtered = words.length > 0;
  const matches = (/** @type {string} */ text) => words.every((word) => text.toLowerCase().includes(word));
  const queries = status.queries.filter((query) =>
    matches(`${query.pid} ${query.tenant} ${query.user} ${query.query}`),
  );
  // Oldest first, so that a new query does not move another's button from under the pointer.
  running.update(
    queries.filter((query) => query.state === "running").sort((a, b) => Date.parse(a.started) - Date.parse(b.started)),
    filtered,
  );
  slow.update(
    queries.filter((query) => query.state === "finished"),
    filtered,
  );
  tenants.update(
    status.tenants
      .filter((tenant) => matches(`${tenant.name} ${tenant.state}`))
      .sort((a, b) => Number(isTroubled(b)) - Number(isTroubled(a))),
    filtered,
  );
  workers.update(
    status.workers.filter((worker) => matches(`${worker.pid} ${worker.tenant} ${worker.state}`)),
    filtered,
  );
}
