import { element, show } from "./dom.js";

const PAGE = 25;

/**
 * @template Item
 * @typedef {[title: string, style: string, content: (item: Item) => Node | string]} Column
 */

/**
 * A table whose rows keep their elements between updates, so that a click or a selection is not lost to one.
 * @template Item
 */
export class Table {
  /** @type {Map<string, HTMLTableRowElement>} */
  #rows = new Map();
  /** @type {Item[]} */
  #items = [];
  #limit = PAGE;
  #filtered = false;
  #body = element("tbody");
  #table = element("table");
  #remark = element("p", "remark");
  #more = element("button", "remark");
  #layout;

  /**
   * @param {HTMLElement} section
   * @param {{empty: string, key: (item: Item) => string, columns: Column<Item>[]}} layout
   */
  constructor(section, layout) {
    this.#layout = layout;
    const titles = layout.columns.map(([title, style]) => element("th", style, title));
    this.#table.append(element("thead", "", element("tr", "", ...titles)), this.#body);
    this.#more.addEventListener("click", () => {
      this.#limit *= 4;
      this.#draw();
    });
    section.append(this.#table, this.#remark, this.#more);
  }

  /**
   * @param {Item[]} items
   * @param {boolean} filtered whether a filter has left some out
   */
  update(items, filtered) {
    this.#items = items;
    this.#filtered = filtered;
    this.#draw();
  }

  #draw() {
    const shown = new Map(this.#items.slice(0, this.#limit).map((item) => [this.#layout.key(item), item]));
    for (const [key, row] of this.#rows) {
      if (!shown.has(key)) {
        row.remove();
        this.#rows.delete(key);
      }
    }
    [...shown].forEach(([key, item], position) => {
      const row = this.#rows.get(key) ?? this.#newRow(key);
      this.#layout.columns.forEach(([, , content], column) => {
        show(row.cells[column], content(item));
      });
      if (this.#body.rows[position] !== row) {
        this.#body.insertBefore(row, this.#body.rows[position] ?? null);
      }
    });
    this.#table.hidden = shown.size === 0;
    this.#remark.hidden = shown.size > 0;
    show(this.#remark, this.#filtered ? "Nothing matches the filter." : this.#layout.empty);
    this.#more.hidden = this.#items.length <= this.#limit;
    show(this.#more, `Show more (${shown.size} of ${this.#items.length})`);
  }

  /** @param {string} key */
  #newRow(key) {
    const row = element("tr");
    for (const [title, style] of this.#layout.columns) {
      row.appendChild(element("td", style)).dataset.label = title;
    }
    this.#rows.set(key, row);
    return row;
  }
}
