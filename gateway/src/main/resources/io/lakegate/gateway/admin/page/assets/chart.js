/** @import { Sample } from "./api.js" */
import { element, show } from "./dom.js";
import { clock, NONE } from "./format.js";

const SHORTEST_SPAN_MS = 60_000;

/** @typedef {{name: string, tone: string, value: (sample: Sample) => number | null}} Series */

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, value);
  }
  return made;
}

/**
 * @typedef {object} Scale
 * @property {(highest: number) => number} top the round number that the chart reaches
 * @property {(value: number, top: number) => number} height from 0 to 1
 */

/** @type {Scale} */
export const LINEAR = {
  top(highest) {
    const unit = 10 ** Math.floor(Math.log10(highest));
    return unit * ([1, 1.5, 2, 3, 4, 6, 8].find((step) => step * unit >= highest) ?? 10);
  },
  height: (value, top) => value / top,
};

/** @type {Scale} From 0.1 upwards, so that one long statement does not flatten the rest. */
export const LOGARITHMIC = {
  top: (highest) => 10 ** Math.ceil(Math.log10(highest)),
  height: (value, top) => Math.log(Math.max(1, 10 * value)) / Math.log(10 * top),
};

/**
 * The stretches between gaps.
 * @param {(number[] | null)[]} points
 */
function unbroken(points) {
  /** @type {number[][][]} */
  const runs = [];
  points.forEach((point, index) => {
    if (point) {
      if (!points[index - 1]) {
        runs.push([]);
      }
      runs[runs.length - 1].push(point);
    }
  });
  return runs;
}

/** Lines over time. The legend gives the newest values, or those under the pointer. */
export class Chart {
  /** @type {Sample[]} */
  #samples = [];
  /** @type {number | null} From 0 at the left edge to 1 at the right. */
  #pointer = null;
  #top = element("span");
  #pointed = element("span");
  #from = element("span");
  #to = element("span");
  #cursor = shape("path", { class: "cursor" });
  #lines;
  #format;
  #scale;

  /**
   * @param {HTMLElement} section
   * @param {(value: number) => string} format
   * @param {Scale} scale
   * @param {Series[]} series
   */
  constructor(section, format, scale, series) {
    this.#scale = scale;
    this.#format = format;
    this.#lines = series.map((one) => ({
      ...one,
      path: shape("path", { class: `line ${one.tone}` }),
      area: shape("path", { class: `area ${one.tone}` }),
      dots: shape("path", { class: `dots ${one.tone}` }),
      reading: element("b"),
    }));
    const plot = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" });
    plot.append(
      shape("path", { class: "grid", d: "M0 0H100M0 50H100M0 100H100" }),
      ...this.#lines.flatMap((line) => [line.dots, line.path, line.area]).reverse(),
      this.#cursor,
    );
    plot.addEventListener("pointermove", (event) => {
      const box = plot.getBoundingClientRect();
      this.#pointer = (event.clientX - box.left) / box.width;
      this.update(this.#samples);
    });
    plot.addEventListener("pointerleave", () => {
      this.#pointer = null;
      this.update(this.#samples);
    });
    section.append(
      element("div", "legend", ...this.#lines.map((line) => element("span", line.tone, `${line.name} `, line.reading))),
      element("div", "axis", this.#top, this.#pointed),
      plot,
      element("div", "axis", this.#from, this.#to),
    );
  }

  /** @param {Sample[]} samples oldest first */
  update(samples) {
    this.#samples = samples;
    const times = samples.map((sample) => Date.parse(sample.time));
    const end = times.at(-1) ?? Date.now();
    const start = Math.min(times[0] ?? end, end - SHORTEST_SPAN_MS);
    const xs = times.map((time) => (100 * (time - start)) / (end - start));
    const top = this.#scale.top(
      Math.max(1, ...this.#lines.flatMap((line) => samples.map((sample) => line.value(sample) ?? 0))),
    );
    const pointer = this.#pointer;
    const distances = xs.map((x) => Math.abs(x - 100 * (pointer ?? 1)));
    const chosen = distances.indexOf(Math.min(...distances));
    for (const line of this.#lines) {
      const values = samples.map(line.value);
      const runs = unbroken(
        values.map((value, index) => (value === null ? null : [xs[index], 100 - 100 * this.#scale.height(value, top)])),
      );
      line.path.setAttribute("d", runs.map((run) => `M${run.join("L")}`).join(""));
      line.area.setAttribute("d", runs.map((run) => `M${run[0][0]} 100L${run.join("L")}V100Z`).join(""));
      line.dots.setAttribute("d", runs.map((run) => (run.length === 1 ? `M${run[0]}h0` : "")).join(""));
      const reading = values[chosen] ?? null;
      show(line.reading, reading === null ? NONE : this.#format(reading));
    }
    const pointing = pointer !== null && chosen >= 0;
    this.#cursor.setAttribute("d", pointing ? `M${xs[chosen]} 0V100` : "");
    show(this.#pointed, pointing ? clock(times[chosen]) : "");
    show(this.#top, this.#format(top));
    show(this.#from, clock(start));
    show(this.#to, clock(end));
  }
}
