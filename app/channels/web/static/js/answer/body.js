// An answer's text, with its marks, tables and cards in their places.

import { proposalCard } from "../approvals/card.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { language, named, t } from "../language/words.js";
import { openSource } from "../panels/source.js";
import { citedAddresses, linked } from "./links.js";
import { marksOf, parse, squeezed, wordsOf } from "./markdown.js";
import { tabulated } from "./rows.js";
import { grid, resultTable } from "./table.js";

export function answerBody(answer, onContinued) {
  const [before, after] = aroundPreviews(parse(answer.answer), answer.proposals);
  const cards = answer.proposals.map((proposal) => proposalCard(proposal, onContinued));
  const writer = new Writer(answer);
  return h("div.answer", writer.write(before), cards, writer.write(after));
}

/** The text spells each proposal out, after a lead-in, for channels without cards. Here cards take that place. */
function aroundPreviews(blocks, proposals) {
  const titles = proposals.map(({ preview }) => squeezed(preview.title));
  const isTitle = (index) =>
    blocks[index]?.kind === "heading" && titles.includes(wordsOf(blocks[index])) && blocks[index + 1]?.kind !== "quote";
  const first = blocks.findIndex((_, index) => isTitle(index));
  if (first < 1) return [blocks, []];
  let end = first;
  while (isTitle(end)) end += blocks[end + 1]?.kind === "list" ? 2 : 1;
  return [blocks.slice(0, first - 1), blocks.slice(end)];
}

class Writer {
  constructor(answer) {
    this.answer = answer;
    this.addresses = citedAddresses(answer.citations);
  }

  write(blocks) {
    return blocks.flatMap((block, index) => {
      const element = block.kind === "table" ? this.table(block, blocks[index - 1]) : this.prose(block);
      element.lang = this.answer.language;
      const steps = block.kind === "table" ? null : this.finding(block)?.working;
      return steps?.length ? [element, working(steps)] : element;
    });
  }

  table(block, lead) {
    const citations = lead ? marksOf(lead).flatMap((n) => this.citation(n) ?? []) : [];
    return resultTable(block, citations, this.answer.run_id, lead ? wordsOf(lead) : "");
  }

  prose(block) {
    const status = this.status(block);
    if (block.kind === "heading") return h("h3", icon("document"), wordsOf(block));
    if (block.kind === "quote") return h("blockquote", this.quote(block.spans, status));
    if (block.kind !== "list") return h("p", this.line(block.spans, status));
    return h(
      "ul",
      block.items.map((item) => h("li", this.line(item, item === block.items.at(-1) ? status : null))),
    );
  }

  /** A quote's own words are its first span: all that is special in them is escaped. */
  quote(spans, status) {
    const [words, ...marks] = spans;
    const parts = words?.kind === "text" ? tabulated(words.text.trim().split("\n")) : [];
    if (!parts.some(({ rows }) => rows)) return this.line(spans, status);
    const shown = (part) => (part.rows ? h("div.card.result", grid(part)) : h("p", linked(part.line, this.addresses)));
    return [parts.map(shown), this.line(marks, status)];
  }

  /** A mark of trust comes from the typed finding with these very words, never from the text. */
  finding(block) {
    const [words, marks] = [wordsOf(block), String(marksOf(block))];
    const same = ({ statement, citations }) => squeezed(statement) === words && String(citations) === marks;
    return this.answer.findings.find(same);
  }

  status(block) {
    const status = this.finding(block)?.status;
    return status === "unknown" ? null : status;
  }

  line(spans, status) {
    const said = status === "inferred" ? spans.filter(({ kind }) => kind !== "em") : spans;
    return [said.map((span) => this.span(span)), status && statusMark(status)];
  }

  span({ kind, text }) {
    if (kind === "text") return linked(text, this.addresses);
    if (kind !== "mark") return h(kind, text);
    const citation = this.citation(Number(text));
    if (!citation) return `[${text}]`;
    const label = t("openSource", citation);
    const onclick = () => openSource(this.answer.run_id, citation);
    return h("button.cite", { type: "button", lang: language(), "aria-label": label, title: label, onclick }, text);
  }

  citation(n) {
    return this.answer.citations.find((citation) => citation.n === n);
  }
}

function working(steps) {
  return h("details.working", h("summary", t("workedOut")), h("p", steps.join("\n")));
}

function statusMark(status) {
  const [label, lang] = [named("status", status), language()];
  if (status === "inferred") return h("span.pill.warn", { lang, title: t("inferredMeans") }, icon("inferred"), label);
  return h("span.verified", { lang, role: "img", "aria-label": label, title: t("verifiedMeans") }, icon("check"));
}
