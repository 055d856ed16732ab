// @ts-check

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} micros */
export function duration(micros) {
  if (micros >= 999_500) return `${(micros / 1e6).toFixed(micros < 1e7 ? 2 : 0)} s`;
  return `${(micros / 1000).toFixed(micros < 1000 ? 2 : micros < 1e5 ? 1 : 0)} ms`;
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

const today = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const earlier = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** The time of day, with the date unless that is today. @param {string | number} when */
export function clock(when) {
  const date = new Date(when);
  return (date.toDateString() === new Date().toDateString() ? today : earlier).format(date);
}
