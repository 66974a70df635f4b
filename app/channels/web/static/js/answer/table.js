// A result table, with its chart and its download.

import * as api from "../api.js";
import { attempt, button } from "../controls.js";
import { h, saveFile } from "../dom.js";
import { t } from "../language/words.js";
import { bar, columnChart, series } from "./chart.js";

const FIGURE = /^(—|[-−]?(\p{Lu}{0,3}\p{Sc})?\s?\d[\d.,\s]*(\p{Sc}|%|\p{L}{1,4})?)$/u;
const UNBROKEN_LENGTH = 24;
const NAME_LENGTH = 120;
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** The rows whose index is in `marked` are highlighted. */
export function grid({ columns, rows, marked = [] }, shares) {
  const figures = columns.map((_, place) => ({ "data-figure": rows.every((row) => FIGURE.test(row[place])) }));
  const withBar = (cells, middle) => (shares ? [cells[0], middle, cells[1]] : cells);
  const titles = columns.map((title, place) => h("th", { scope: "col", ...figures[place] }, title));
  const lines = rows.map((row, index) => {
    const cells = row.map((cell, place) =>
      h(
        "td",
        { ...figures[place], "data-long": cell.length > UNBROKEN_LENGTH },
        cell && marked.includes(index) ? h("mark", cell) : cell,
      ),
    );
    return h("tr", withBar(cells, shares && h("td.bars", { "aria-hidden": true }, bar(shares[index]))));
  });
  const table = h("table", h("thead", h("tr", withBar(titles, h("td", { "aria-hidden": true })))), h("tbody", lines));
  // Focusable, so that the keyboard can scroll a wide one.
  return h("div.grid", { tabindex: 0, role: "group", "aria-label": t("table") }, table);
}

export function resultTable(table, citations, runId, lead) {
  const queries = citations.filter(({ kind }) => kind === "query");
  // Its statement may also cite another query, such as the total.
  const own = queries.find(({ rows }) => rows.length >= table.rows.length);
  const { shares, overTime } = series(table, own ? [own] : queries) ?? {};
  const save = () => saveFile(csv(table), fileName(lead, "csv"));
  return h(
    "figure.card.result",
    overTime && columnChart(table, shares),
    grid(table, overTime ? null : shares),
    own ? downloads(runId, own) : h("footer", download("CSV", save)),
  );
}

export function attachedTable(table, name) {
  const save = () => saveFile(csv(table), name);
  return h("figure.card.result", grid(table), h("footer.downloads", h("small", name), download("CSV", save)));
}

const download = (format, save) =>
  button(format, save, { look: "quiet", symbol: "download", "aria-label": t("downloadAs", { format }) });

/** The server runs the query again, so the file has every row and not just those shown. */
export function downloads(runId, citation) {
  const slot = h("div.slot");
  const title = citation.caption?.title ?? citation.source;
  const fetchFile = async (kind) => saveFile(await api.exported(runId, citation.n, kind), fileName(title, kind));
  const save = (kind) => () => attempt(element, slot, () => fetchFile(kind));
  const element = h("footer.downloads", download("Excel", save("xlsx")), download("CSV", save("csv")), slot);
  return element;
}

function fileName(title, kind) {
  const safe = title.replace(/[\s\\/:*?"<>|]+/g, " ").slice(0, NAME_LENGTH);
  return `${safe.replace(/^[. ]+|[. ]+$/g, "") || "Conserje"}.${kind}`;
}

function csv({ columns, rows }) {
  const quoted = (cell) => `"${(FORMULA.test(cell) ? `'${cell}` : cell).replaceAll('"', '""')}"`;
  const lines = [columns, ...rows].map((row) => `${row.map(quoted).join(",")}\r\n`);
  return new Blob(["\ufeff", ...lines], { type: "text/csv" }); // Without the mark, Excel garbles accents.
}
