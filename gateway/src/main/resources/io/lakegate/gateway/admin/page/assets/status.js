// Signing in, and keeping the page up to date.

/** @import { Status } from "./api.js" */
import { cancel, Refused, readStatus } from "./api.js";
import { badge, byId, show } from "./dom.js";
import { clock } from "./format.js";
import { showStatus } from "./view.js";

const REFRESH_MS = 2000;
const NOTICE_MS = 8000;
const TOKEN_KEY = "lakegate-token";

const tokenField = /** @type {HTMLInputElement} */ (byId("token"));
const filterField = /** @type {HTMLInputElement} */ (byId("filter"));

/** @type {{status: Status, time: number} | null} */
let latest = null;
let timer = 0;
/** Counts refreshes, so that a late answer cannot replace a newer one. */
let round = 0;
let keepNoticeUntil = 0;

/** @param {string} text empty for none */
function notify(text) {
  byId("notice").hidden = text === "";
  show(byId("notice"), text);
}

/** @param {boolean} signedIn */
function reveal(signedIn) {
  byId("sign-in").hidden = signedIn;
  byId("status").hidden = !signedIn;
  byId("tools").hidden = !signedIn;
}

function askForToken() {
  sessionStorage.removeItem(TOKEN_KEY);
  latest = null;
  reveal(false);
  show(byId("phase"), "");
  tokenField.focus();
}

/** @param {Status} status */
function succeeded(status) {
  latest = { status, time: Date.now() };
  showStatus(status, filterField.value);
  show(byId("phase"), badge(status.phase));
  byId("status").classList.remove("stale");
  reveal(true);
  if (Date.now() > keepNoticeUntil) {
    notify("");
  }
}

/** @param {unknown} failure */
function failed(failure) {
  if (failure instanceof Refused) {
    askForToken();
    notify("The gateway refused that token.");
    return;
  }
  show(byId("phase"), badge("unreachable"));
  byId("status").classList.add("stale");
  const shown = latest ? ` This is how it was at ${clock(latest.time)}.` : "";
  notify(`Cannot read the gateway's status (${reason(failure)}), and trying again.${shown}`);
}

/** @param {unknown} failure */
function reason(failure) {
  return failure instanceof Error ? failure.message : String(failure);
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token === null) {
    askForToken();
    return;
  }
  const settle = await readStatus(token).then(
    (status) => () => succeeded(status),
    (failure) => () => failed(failure),
  );
  if (mine === round) {
    timer = document.hidden ? 0 : setTimeout(refresh, REFRESH_MS);
    settle();
  }
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem(TOKEN_KEY, tokenField.value.trim());
  tokenField.value = "";
  refresh();
});

// Loading the page again also drops all that it has shown.
byId("sign-out").addEventListener("click", () => {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
});

byId("running").addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLButtonElement) || !target.dataset.cancel) {
    return;
  }
  target.disabled = true;
  try {
    await cancel(sessionStorage.getItem(TOKEN_KEY) ?? "", Number(target.dataset.cancel));
  } catch (failure) {
    keepNoticeUntil = Date.now() + NOTICE_MS;
    notify(`The query was not cancelled: ${reason(failure)}`);
  }
  refresh();
});

filterField.addEventListener("input", () => latest && showStatus(latest.status, filterField.value));

// A tab that nobody looks at asks for nothing.
document.addEventListener("visibilitychange", () => document.hidden || refresh());

refresh();
