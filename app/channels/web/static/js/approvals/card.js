// A proposal: exactly what would be done, until it is decided; then what came of it.

import * as api from "../api.js";
import { attempt, button, notice } from "../controls.js";
import { announce, fill, focus, h } from "../dom.js";
import { changed } from "../events.js";
import { specialistIcon } from "../icons.js";
import { moment } from "../language/formats.js";
import { isNamed, named, t } from "../language/words.js";
import { editor } from "./editor.js";

const TONES = { pending: "warn", executing: "warn", unknown: "warn", done: "good", failed: "bad" };

/** `onContinued` is given the answer to whatever was waiting for this approval. */
export function proposalCard(proposal, onContinued) {
  return new Card(proposal, onContinued).element;
}

/** Bring the undecided cards within `root` up to date. */
export function refreshCards(root) {
  for (const card of root.querySelectorAll('.proposal[data-state="pending"]')) card.dispatchEvent(new Event("stale"));
}

class Card {
  element = h("section.card.proposal");
  slot = h("div.slot");

  constructor(proposal, onContinued) {
    this.onContinued = onContinued;
    this.element.addEventListener("stale", () => this.refresh());
    this.show(proposal);
  }

  show(proposal) {
    this.proposal = proposal;
    this.element.dataset.state = proposal.state;
    this.element.ariaLabel = proposal.preview.title;
    const open = proposal.state === "pending" || proposal.state === "unknown";
    fill(this.element, header(proposal), open ? this.question() : this.outcome());
  }

  question() {
    const { preview, state, problem: cause, language } = this.proposal;
    const warnings = [...preview.warnings, cause].filter(Boolean);
    return [
      fields(this.proposal),
      warnings.map((text) => notice("warn", "warning", h("p", { lang: language }, text))),
      origins(this.proposal),
      fill(this.slot),
      state === "pending" ? this.decisions() : this.settlements(),
    ];
  }

  decisions() {
    const { id, editable, expires_at: expiry } = this.proposal;
    const buttons = h(
      "div.buttons",
      button(t("approve"), () => this.decide(() => api.approve(id)), { look: "primary", symbol: "check" }),
      editable.length > 0 && button(t("edit"), () => this.edit(), { symbol: "edit" }),
      button(t("reject"), () => this.decide(() => api.reject(id))),
    );
    return h("footer", buttons, h("small", t("untilApproved", { when: moment(expiry) })));
  }

  settlements() {
    const settle = (happened) => () => this.decide(() => api.settle(this.proposal.id, happened));
    const buttons = h("div.buttons", button(t("itHappened"), settle(true)), button(t("itDidNot"), settle(false)));
    return h("footer", buttons, h("small", t("checkFirst")));
  }

  outcome() {
    const { receipt, problem: cause, state, language } = this.proposal;
    const said = receipt?.summary ?? cause;
    const again = () => this.decide(() => api.proposal(this.proposal.id));
    return [
      said ? h("p.written", { lang: language }, said) : state !== "executing" && h("p.faint", t("nothingDone")),
      receipt && cause && notice("warn", "warning", h("p", cause)), // Done, but the rest of its plan failed.
      h("details", h("summary", t("whatWasProposed")), fields(this.proposal)),
      fill(this.slot),
      state === "executing" && h("div.buttons", button(t("checkAgain"), again)),
    ];
  }

  edit() {
    const save = async (changes) => this.moveOn(await api.edit(this.proposal.id, changes));
    const cancel = () => {
      this.show(this.proposal);
      focus(this.element);
    };
    fill(this.element, header(this.proposal), editor(this.proposal, save, cancel));
    this.element.scrollIntoView({ block: "nearest" });
    this.element.querySelector("input, textarea, select").focus();
  }

  decide(request) {
    return attempt(this.element, this.slot, async () => {
      try {
        this.moveOn(await request());
      } catch (error) {
        // It may have been decided elsewhere, or have gone through although the reply was lost.
        await this.refresh();
        changed();
        if (this.proposal.state !== "done") throw error;
      }
    });
  }

  async refresh() {
    const current = await api.proposal(this.proposal.id).catch(() => this.proposal);
    if (current.state !== this.proposal.state) this.show(current);
  }

  moveOn(proposal) {
    this.show(proposal);
    focus(this.element);
    announce(proposal.receipt?.summary ?? named("state", proposal.state));
    changed();
    if (proposal.continued) this.onContinued(proposal.continued);
  }
}

function header({ specialist, preview, state, language }) {
  const pill = h(`span.pill.${TONES[state] ?? "neutral"}`, named("state", state));
  return h("header", specialistIcon(specialist), h("h3", { lang: language }, preview.title), pill);
}

function fields({ preview, language }) {
  const rows = preview.fields.map(([label, value]) => [h("dt", label), h("dd.written", value)]);
  return h("dl.fields", { lang: language }, rows);
}

function origins({ origins: byName, arguments: values, editable }) {
  const given = (name) => Boolean(values[name]?.length ?? values[name]);
  const known = Object.keys(byName).filter((name) => isNamed("argument", name));
  const names = [...new Set([...editable, ...known])].filter(given);
  const items = [...Map.groupBy(names, (name) => byName[name])].map(([origin, group]) =>
    h("li", h("strong", `${named("origin", origin)}: `), group.map((name) => named("argument", name)).join(", ")),
  );
  return items.length > 0 && h("ul.origins", { "aria-label": t("origins") }, items);
}
