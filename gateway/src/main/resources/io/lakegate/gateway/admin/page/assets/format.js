// Numbers and times, as a person reads them.

export const NONE = "–";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number | null} value */
export function count(value) {
  return value === null ? NONE : value.toLocaleString("en");
}

/** @param {number} value */
export function rounded(value) {
  return COMPACT.format(value < 10 ? Number(value.toPrecision(2)) : value);
}

/** @param {number | null} size */
export function bytes(size) {
  if (size === null) {
    return NONE;
  }
  return size < 2 ** 30 ? `${Math.round(size / 2 ** 20)} MB` : `${(size / 2 ** 30).toFixed(1)} GB`;
}

/** @param {number} millis */
export function duration(millis) {
  if (millis < 999.5) {
    return `${rounded(millis)} ms`;
  }
  const seconds = Math.floor(millis / 1000);
  return seconds < 60 ? `${rounded(millis / 1000)} s` : span(seconds);
}

/** @param {number} seconds */
function span(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) {
    return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  }
  return hours > 0 ? `${hours} h ${minutes % 60} min` : `${minutes} min ${seconds % 60} s`;
}

/**
 * @param {string} time
 * @param {number} now by the gateway's clock
 */
export function age(time, now) {
  const seconds = Math.max(0, Math.floor((now - Date.parse(time)) / 1000));
  if (seconds < 60) {
    return `${seconds} s`;
  }
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min` : span(seconds);
}

/** @param {number} time */
export function clock(time) {
  return new Date(time).toLocaleTimeString("en-GB");
}
