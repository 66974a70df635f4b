// How much Conserje is used and how well it answers, and the switch that stops all writes.

import { grid } from "../answer/table.js";
import * as api from "../api.js";
import { attempt, button, field, load, nothing } from "../controls.js";
import { announce, fill, h } from "../dom.js";
import { number, seconds, shortDate } from "../language/formats.js";
import { named, t } from "../language/words.js";

const PERIODS = [4, 12, 26, 52];
const NONE = "—";

const share = (part, whole) => (whole ? part / whole : null);
const percent = (value) => `${number(100 * value)}%`;
const shown = ({ of, format }, figures) => (of(figures) === null ? NONE : format(of(figures)));

/** A `whole` measure is a share, and its chart runs to 100%. */
const measures = (priced) => [
  { label: t("people"), of: (one) => one.people, format: number },
  { label: t("questions"), of: (one) => one.questions, format: number },
  { label: t("answeredShare"), of: (one) => share(one.answered, one.questions), format: percent, whole: true },
  { label: t("ratedShare"), of: (one) => share(one.rated, one.questions), format: percent },
  { label: t("helpfulShare"), of: (one) => share(one.helpful, one.rated), format: percent, whole: true },
  { label: t("approvals"), of: (one) => one.approved, format: number },
  priced
    ? { label: t("cost"), of: (one) => one.cost, format: (value) => number(value, 2) }
    : { label: t("tokens"), of: (one) => one.tokens, format: number },
  { label: t("medianTime"), of: (one) => one.median_seconds, format: seconds },
];

export async function usageTab({ me }) {
  const report = h("div.stack");
  const weeks = PERIODS.map((count) => h("option", { value: count, selected: count === 12 }, t("weeks", { count })));
  const agents = me.specialists.map(({ name }) => h("option", { value: name }, named("agent", name)));
  const [period, agent] = [h("select", weeks), h("select", h("option", { value: "" }, t("allSpecialists")), agents)];
  // Each choice fills a box of its own, so that a slow reply cannot cover a later one.
  const show = () =>
    load(fill(report, h("div.stack")).firstChild, async () => figures(await api.usage(period.value, agent.value)));
  show();
  return [
    h("div.filters", { onchange: show }, field(t("period"), period), field(t("specialist"), agent)),
    report,
    writesSwitch(await api.writes()),
  ];
}

function figures({ total, weeks, specialists }) {
  if (!total.questions && !total.proposed) return nothing("chart", t("noUsage"));
  const all = measures(total.cost !== null);
  const table = (title, rows, name) => {
    const cells = rows.map((row) => [name(row), ...all.map((measure) => shown(measure, row))]);
    return h("div.card.result", grid({ columns: [title, ...all.map(({ label }) => label)], rows: cells }));
  };
  const byWeek = table(t("weekOf"), weeks.toReversed(), ({ week }) => shortDate(week));
  return [
    h(
      "div.tiles",
      all.map((measure) => tile(measure, total, weeks)),
    ),
    table(t("specialist"), specialists, ({ specialist }) => named("agent", specialist)),
    h("details.weekly", h("summary.faint", t("byWeek")), byWeek),
  ];
}

/** The chart is hidden from screen readers, which have the same figures in the weekly table. */
function tile(measure, total, weeks) {
  const top = measure.whole ? 1 : Math.max(...weeks.map(measure.of)) || 1;
  const columns = weeks.map((one) =>
    h("div.column", { title: `${shortDate(one.week)}: ${shown(measure, one)}`, "--share": measure.of(one) / top }),
  );
  const ends = [weeks[0], weeks.at(-1)].map(({ week }) => h("span", shortDate(week)));
  return h(
    "section.card.tile",
    { "aria-label": measure.label },
    h("h2", measure.label),
    h("p.figure", shown(measure, total)),
    h("div.chart", { "aria-hidden": true }, h("div.columns", columns), h("p.axis", ends)),
  );
}

function writesSwitch(state) {
  const [card, slot] = [h("section.card.switch"), h("div.slot")];
  function show({ enabled, locked }) {
    const flip = () =>
      attempt(card, slot, async () => {
        show(await api.switchWrites(!enabled));
        card.querySelector("button").focus();
        announce(card.querySelector("h2").textContent);
      });
    return fill(
      card,
      h("div", h("h2", enabled ? t("writesOn") : t("writesOff")), h("small", locked ? t("writesLocked") : t("aboutWrites"))),
      !locked && button(enabled ? t("stopWrites") : t("allowWrites"), flip, { look: enabled ? "bad" : "primary" }),
      slot,
    );
  }
  return show(state);
}
