// How an answer came about in plain sentences and, one click further, the run's records as a timeline.

import * as api from "../api.js";
import { h } from "../dom.js";
import { dotted, number, seconds } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { openPanel } from "./panel.js";
import { story } from "./story.js";

const TELLING = "text goal focus tool source statement outcome ending status reason note notes reply model".split(" ");

export function openTrace({ run_id: runId, usage }) {
  return openPanel(t("trace"), null, async () => {
    const { entries, answer } = await api.run(runId);
    const stages = story(entries, answer).map(({ title, sentences }) =>
      h("li", h("h3", title), h("p.written", sentences.join(" "))),
    );
    const records = h("div.stack", h("small", t("run", { id: runId })), usage && totals(usage), timeline(entries));
    return [h("ol.story", stages), h("details.records", h("summary", t("records")), records)];
  });
}

function totals(usage) {
  const figures = [
    [t("time"), seconds(usage.seconds)],
    [t("modelCalls"), number(usage.model_calls)],
    [t("tokens"), number(usage.input_tokens + usage.output_tokens)],
  ];
  return h(
    "dl.totals",
    figures.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );
}

function timeline(entries) {
  // An entry is written when its work ends.
  const end = (entry) => (Date.parse(entry.at) - Date.parse(entries[0].at)) / 1000;
  const length = Math.max(0.001, ...entries.map(end));
  const steps = new Map();
  const reveal = (n) => steps.get(n)?.querySelector("summary").focus();
  for (const entry of entries) {
    const start = Math.max(0, end(entry) - entry.seconds);
    const track = h("span.track", { "--from": start / length, "--share": entry.seconds / length });
    steps.set(entry.n, step(entry, start, track, reveal));
  }
  return h("ol.timeline", [...steps.values()]);
}

function step(entry, start, track, reveal) {
  const cost = dotted(
    entry.seconds >= 0.05 && seconds(entry.seconds),
    entry.tokens && `${number(entry.tokens)} tokens`,
  );
  const summary = h(
    "summary",
    h("span.step", String(entry.n)),
    h(
      "span.what",
      h("strong", named("entry", entry.type)),
      " ",
      h("small", dotted(named("agent", entry.author), cost)),
    ),
    h("small.when", `+${seconds(start)}`),
    h("span.gist", gist(entry.payload)),
    track,
  );
  const parents = entry.parents.map((n) =>
    h("button.cite", { type: "button", "aria-label": t("step", { n }), onclick: () => reveal(n) }, String(n)),
  );
  const more = [
    parents.length > 0 && h("p.faint", t("follows"), " ", parents),
    entry.payload && h("pre", JSON.stringify(entry.payload, null, 2)),
  ];
  return h("li", { "data-type": entry.type }, h("details", summary, h("div.more", more)));
}

function gist(payload) {
  if (payload === null) return t("withheld");
  if (Array.isArray(payload.tasks)) return dotted(...payload.tasks.map((task) => named("agent", task.specialist)));
  if (payload.source) return dotted(payload.source, payload.section);
  return dotted(...TELLING.map((key) => payload[key]).filter((value) => typeof value === "string"));
}
