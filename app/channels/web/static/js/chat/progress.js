// Who is doing what, while a question is being answered.

import * as api from "../api.js";
import { spinner } from "../controls.js";
import { announce, fill, h } from "../dom.js";
import { icon, specialistIcon } from "../icons.js";
import { named, t } from "../language/words.js";

const WARMING_MS = 4000;

export class Progress {
  rows = h("ul", { "aria-label": t("progress") });
  warming = h("small.slot");
  offline = h("small", { role: "status", hidden: true }, t("reconnecting"));
  element = h("div.progress", this.rows, this.warming, this.offline);
  /** Each agent's latest activity and unfinished tasks. One specialist can have several at once. */
  agents = new Map();

  constructor() {
    fill(this.rows, row("supervisor", t("received"), false));
  }

  /** Until `work` ends, also say if the server is still setting up, such as a model's first download. */
  async during(work) {
    const ask = async () => fill(this.warming, (await api.readiness().catch(() => null))?.warming && t("warming"));
    const timer = setInterval(ask, WARMING_MS);
    return work.finally(() => clearInterval(timer));
  }

  connected(isConnected) {
    this.offline.hidden = isConnected;
  }

  add({ agent, task, activity }) {
    const state = this.agents.get(agent) ?? { tasks: new Set() };
    this.agents.set(agent, state);
    if (activity === "finished") state.tasks.delete(task);
    else if (task) state.tasks.add(task);
    if (activity !== "finished" || !state.tasks.size) state.activity = activity;
    if (activity === "started") announce(t("working", { agent: named("agent", agent) }));
    this.draw(agent);
  }

  draw(latest) {
    const rows = [...this.agents].map(([agent, { activity, tasks }]) => {
      // The supervisor and the checkers have no tasks: they are done when someone else is heard from.
      const done = activity === "finished" || (!tasks.size && agent !== latest);
      const ending = agent === "supervisor" ? "delegated" : "finished";
      return row(agent, named("activity", done ? ending : activity), done);
    });
    fill(this.rows, rows);
  }
}

function row(agent, activity, done) {
  const name = h("strong", named("agent", agent));
  return h(
    "li",
    { "data-done": done },
    specialistIcon(agent),
    name,
    " ",
    h("span.activity", activity),
    done ? icon("check") : spinner(),
  );
}
