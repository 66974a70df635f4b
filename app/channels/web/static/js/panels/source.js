// What a citation points to: a document at the quote, a query with its rows, or a record.

import { tabulated } from "../answer/rows.js";
import { downloads, grid } from "../answer/table.js";
import * as api from "../api.js";
import { attempt, button, notice } from "../controls.js";
import { h, saveFile } from "../dom.js";
import { date, dotted } from "../language/formats.js";
import { t } from "../language/words.js";
import { openPanel } from "./panel.js";

export const KIND_ICONS = { document: "document", query: "chart", record: "memory" };

/** It is fetched again, and not shown from the answer, because the reader may have lost access since. */
export async function openSource(runId, { n, source, section, page, dated, ocr }) {
  const day = dated && date(dated).replaceAll(" ", "\u00a0");
  const place = dotted(section, page && t("page", { page }), day, ocr && t("ocr"));
  const body = await openPanel(source, place, async () => {
    const { citation, document } = await api.source(runId, n);
    if (document) return documentView(runId, citation, document);
    return citation.kind === "query" ? queryView(runId, citation) : h("p.written", h("mark", citation.quote));
  });
  body.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

function documentView(runId, citation, { source, url, passages, truncated }) {
  const slot = h("div.slot");
  const save = async () => saveFile(await api.original(runId, citation.n), source.split("/").at(-1));
  const buttons = h(
    "div.buttons",
    url && h("a.button.plain", { href: url, target: "_blank", rel: "noopener noreferrer" }, t("openInSharePoint")),
    button(t("original"), () => attempt(buttons, slot, save), { symbol: "download" }),
  );
  const holders = passages.filter(({ text }) => text.includes(citation.quote));
  const cited =
    holders.find(({ page, section }) => page === citation.page && (section || null) === citation.section) ?? holders[0];
  const text = passages.map((passage, index) => [
    passage.page && passage.page !== passages[index - 1]?.page ? h("p.page", t("page", passage)) : null,
    lines(passage, passage === cited ? citation.quote : ""),
  ]);
  return [
    !citation.approved && buttons,
    slot,
    !cited && notice("warn", "warning", h("p", t("quoteElsewhere")), h("p.written", h("mark", citation.quote))),
    h("div.document", text),
    truncated && h("small", t("documentCut")),
  ];
}

/** A passage has a line for each heading, paragraph, item or row, and a quote may run over several. */
function lines({ text, section }, quote) {
  const [from, to] = quote ? [text.indexOf(quote), text.indexOf(quote) + quote.length] : [0, 0];
  const headings = section?.split(" › ") ?? [];
  const found = [...text.matchAll(/.+/g)];
  const cut = (place) => {
    const { 0: line, index } = found[place];
    const [start, end] = [from, to].map((offset) => Math.max(0, offset - index));
    return [line.slice(0, start), line.slice(start, end), line.slice(end)];
  };
  return tabulated(found.map(([line]) => line)).map((part) => {
    if (part.rows) {
      const marked = part.indexes.flatMap((place, row) => (cut(place)[1] ? row : []));
      return h("div.card.result", grid({ ...part, marked }));
    }
    const [before, quoted, after] = cut(part.index);
    return h(headings.includes(part.line) ? "h3" : "p", quoted ? [before, h("mark", quoted), after] : part.line);
  });
}

function queryView(runId, citation) {
  const shown = (cell) => (cell === null ? "—" : typeof cell === "object" ? JSON.stringify(cell) : String(cell));
  const rows = citation.rows.map((row) => row.map(shown));
  const columns = citation.caption?.headings ?? citation.columns;
  return [
    citation.caption && h("p", citation.caption.title),
    h("h3", citation.truncated ? t("firstRows", { count: rows.length }) : t("rows")),
    h("div.card.result", grid({ columns, rows }), downloads(runId, citation)),
    h("h3", t("query")),
    h("pre", citation.sql),
  ];
}
