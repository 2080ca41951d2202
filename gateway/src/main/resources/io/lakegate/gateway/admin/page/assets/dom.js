// Making elements. A string only ever becomes a text node.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

/**
 * Leaves the parent alone if nothing has changed, so that a selection, the focus and a scroll position survive.
 * @param {Element} parent
 * @param {Node | string} content
 */
export function show(parent, content) {
  const node = typeof content === "string" ? new Text(content) : content;
  if (!node.isEqualNode(parent.firstChild)) {
    parent.replaceChildren(node);
  }
}

/** @type {Record<string, string>} */
const TONES = { ready: "good", serving: "good", idle: "quiet", failed: "bad", unreachable: "bad" };

/** @param {string} state */
export function badge(state) {
  return element("span", `badge ${TONES[state] ?? "warn"}`, state);
}
