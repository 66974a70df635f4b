// Dates and numbers, in the page's language and the employee's own time zone.

import { language } from "./words.js";

let timeZone;

export function useTimeZone(zone) {
  timeZone = zone;
}

const locale = () => navigator.languages.find((tag) => tag.startsWith(language())) ?? language();
const formatted = (options) => (when) => new Date(when).toLocaleString(locale(), { timeZone, ...options });

export const time = formatted({ timeStyle: "short" });
export const moment = formatted({ dateStyle: "medium", timeStyle: "short" });
export const weekday = formatted({ weekday: "long", day: "numeric", month: "long", year: "numeric" });
/** A date without a time, which is the same day everywhere. */
export const date = formatted({ dateStyle: "medium", timeZone: "UTC" });
export const shortDate = formatted({ day: "numeric", month: "short", timeZone: "UTC" });

export const number = (value, decimals = 0) => value.toLocaleString(locale(), { maximumFractionDigits: decimals });
export const seconds = (value) => (value < 1 ? `${number(value * 1000)} ms` : `${number(value, 1)} s`);

/** What a clock in `zone` shows, as `2026-12-29T10:00`. */
export function wallClock(when, zone = timeZone) {
  return new Date(when).toLocaleString("sv-SE", { timeZone: zone }).slice(0, 16).replace(" ", "T");
}

export const isToday = (when) => wallClock(when).slice(0, 10) === wallClock(Date.now()).slice(0, 10);
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
