// A proposal: exactly what would be done, until it is decided; then what came of it.

import * as api from "../api.js";
import { attempt, button, field, notice } from "../controls.js";
import { announce, fill, focus, h } from "../dom.js";
import { changed } from "../events.js";
import { specialistIcon } from "../icons.js";
import { moment } from "../language/formats.js";
import { isNamed, language as reading, named, t } from "../language/words.js";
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
    const { preview, state, language, editable, arguments: values } = this.proposal;
    const cause = causeOf(this.proposal);
    // Where a comment is all that can be changed, it is typed on the card itself.
    const inline = state === "pending" && String(editable) === "comment";
    this.comment = inline ? h("textarea", values.comment) : null;
    const shown =
      inline && values.comment ? preview.fields.filter(([, value]) => value !== values.comment) : preview.fields;
    return [
      fields(shown, language),
      preview.warnings.map((text) => notice("warn", "warning", h("p", { lang: language }, text))),
      cause && notice("warn", "warning", h("p.cause", cause)),
      inline ? field(t("reason"), this.comment) : origins(this.proposal),
      fill(this.slot),
      state === "pending" ? this.decisions() : this.settlements(),
    ];
  }

  decisions() {
    const { id, preview, editable, expires_at: expiry } = this.proposal;
    const buttons = h(
      "div.buttons",
      button(preview.confirm || t("approve"), () => this.decide(() => this.approve()), {
        look: "primary",
        symbol: "check",
      }),
      editable.length > 0 && !this.comment && button(t("edit"), () => this.edit(), { symbol: "edit" }),
      button(preview.dismiss || t("reject"), () => this.decide(() => api.reject(id))),
    );
    return h("footer", buttons, h("small", t("untilApproved", { when: moment(expiry) })));
  }

  async approve() {
    const comment = this.comment?.value.trim();
    if (this.comment && comment !== this.proposal.arguments.comment) {
      this.show(await api.edit(this.proposal.id, { comment }));
    }
    return api.approve(this.proposal.id);
  }

  settlements() {
    const settle = (happened) => () => this.decide(() => api.settle(this.proposal.id, happened));
    const buttons = h("div.buttons", button(t("itHappened"), settle(true)), button(t("itDidNot"), settle(false)));
    return h("footer", buttons, h("small", t("checkFirst")));
  }

  outcome() {
    const { receipt, preview, state, language } = this.proposal;
    const cause = causeOf(this.proposal);
    const said = receipt?.summary ?? cause;
    const again = () => this.decide(() => api.proposal(this.proposal.id));
    return [
      said
        ? h("p.written", { lang: receipt && language }, said)
        : state !== "executing" && h("p.faint", t("nothingDone")),
      receipt && cause && notice("warn", "warning", h("p", cause)), // Done, but the rest of its plan failed.
      h("details", h("summary", t("whatWasProposed")), fields(preview.fields, language)),
      fill(this.slot),
      state === "executing" && h("div.buttons", button(t("checkAgain"), again)),
    ];
  }

  edit() {
    const save = async (changes) => this.moveOn(await api.edit(this.proposal.id, changes));
    const cancel = () => {
      this.show(this.proposal);
      focus(this.element);
      this.refresh(); // A save whose reply was lost has replaced it.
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
    announce(proposal.receipt?.summary ?? stateOf(proposal));
    changed();
    if (proposal.continued) this.onContinued(proposal.continued);
  }
}

const causeOf = ({ problem, plain_problem: plain }) => plain[reading()] ?? problem;

/** Putting aside a card that would itself reject or cancel something must not read as "Rejected". */
const stateOf = ({ state, preview }) => named("state", state === "rejected" && preview.dismiss ? "discarded" : state);

function header(proposal) {
  const { specialist, preview, state, language } = proposal;
  const pill = h(`span.pill.${TONES[state] ?? "neutral"}`, stateOf(proposal));
  return h("header", specialistIcon(specialist), h("h3", { lang: language }, preview.title), pill);
}

export function fields(pairs, language) {
  const rows = pairs.map(([label, value]) => [h("dt", label), h("dd.written", value)]);
  return h("dl.fields", { lang: language }, rows);
}

function origins({ origins: byName, arguments: values, editable }) {
  const given = (name) => name !== "enabled" && Boolean(values[name]?.length ?? values[name]);
  const known = Object.keys(byName).filter((name) => isNamed("argument", name));
  const names = [...new Set([...editable, ...known])].filter(given);
  const items = [...Map.groupBy(names, (name) => byName[name])].map(([origin, group]) =>
    h("li", h("strong", `${named("origin", origin)}: `), group.map((name) => named("argument", name)).join(", ")),
  );
  return items.length > 0 && h("ul.origins", { "aria-label": t("origins") }, items);
}
