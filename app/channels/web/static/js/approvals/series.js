// The controls for how a meeting repeats.

import { field } from "../controls.js";
import { h } from "../dom.js";
import { named } from "../language/words.js";

const FREQUENCIES = ["once", "day", "workday", "week", "month"];

/** Its days of the week have no control, and stay for as long as it repeats as often. */
export function seriesInput(rule) {
  const every = rule?.every === "day" && rule.weekdays ? "workday" : (rule?.every ?? "once");
  const options = FREQUENCIES.map((one) => h("option", { value: one, selected: one === every }, named("choice", one)));
  const control = h("select", options);
  const details = {
    interval: h("input", { type: "number", min: 1, max: 99, value: rule?.interval ?? 1 }),
    until: h("input", { type: "date", value: rule?.until }),
    count: h("input", { type: "number", min: 1, value: rule?.count }),
  };
  const extra = h(
    "div.series",
    Object.entries(details).map(([name, input]) => field(named("series", name), input)),
  );
  const show = () => (extra.hidden = control.value === "once");
  control.addEventListener("change", show);
  show();
  // A series has one end.
  details.until.addEventListener("input", () => (details.count.value = ""));
  details.count.addEventListener("input", () => (details.until.value = ""));

  function read() {
    if (control.value === "once") return null;
    const typed = Object.entries(details).map(([name, input]) => [name, input.value || null]);
    return { ...(control.value === every && rule), every: control.value, ...Object.fromEntries(typed) };
  }
  return { control, extra, read, state: () => JSON.stringify(read()) };
}
