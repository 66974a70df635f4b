// A chart for a table that gives one figure for each of several things.

import { h } from "../dom.js";

const NOT_A_QUANTITY = /(^|_)(id|year|number|code)$/i;
const LEAST_PERIODS = 3;

/**
 * `{ shares, overTime }`, or null where a chart would not help. The cells are in local formats, so the numbers come
 * from the cited rows, and are used only if each one is the number that its cell shows.
 */
export function series(table, citations) {
  const cited = citations.flatMap(({ rows }) => rows ?? []).slice(0, table.rows.length);
  const labels = new Set(table.rows.map(([label]) => label));
  if (table.columns.length !== 2 || labels.size < 2 || labels.size !== table.rows.length) return null;
  if (cited.length < table.rows.length || NOT_A_QUANTITY.test(citations[0].columns.at(-1))) return null;
  const values = cited.map((row) => Number(String(row.at(-1) ?? 0)));
  const top = Math.max(...values);
  if (!(top > 0) || !values.every((value, index) => shows(table.rows[index][1], value))) return null;
  const periods = cited.map(([label]) => String(label));
  const inOrder = periods.every((period, index) => /^\d{4}-\d\d/.test(period) && period > (periods[index - 1] ?? ""));
  return { shares: values.map((value) => value / top), overTime: inOrder && periods.length >= LEAST_PERIODS };
}

function shows(cell, value) {
  const digits = cell.replace(/\D/g, "") || "0";
  return value >= 0 && [Math.floor(value), Math.round(value)].some((whole) => digits.startsWith(whole));
}

// Both are hidden from screen readers, which have the same figures in the table.
export const bar = (share) => h("span.bar", { "--share": share, "aria-hidden": true });

export function columnChart(table, shares) {
  const peak = shares.indexOf(1);
  const columns = table.rows.map(([label, value], index) =>
    h("div.column", { title: `${label}: ${value}`, "--share": shares[index], "data-peak": index === peak }),
  );
  const ends = [table.rows[0][0], table.rows.at(-1)[0]].map((label) => h("span", label));
  return h(
    "div.chart",
    { "aria-hidden": true },
    h("p", table.rows[peak][1]),
    h("div.columns", columns),
    h("p.axis", ends),
  );
}
