// Questions handed to people: the employee's own, and those for their groups, which they can answer here.

import { answerBody } from "../answer/body.js";
import * as api from "../api.js";
import { attempt, button, field, form, nothing } from "../controls.js";
import { focus, h } from "../dom.js";
import { changed } from "../events.js";
import { dotted, moment } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { listing } from "./listing.js";

const SHARED = ["question", "answer", "note"];

export const escalationsPage = ({ me: { user } }) =>
  listing(t("escalations"), t("aboutEscalations"), async () => {
    const cards = (await api.escalations()).reverse().map((escalation) => card(escalation, user));
    return cards.length ? cards : nothing("flag", t("noEscalations"));
  });

function card(escalation, user) {
  const { id, employee, group, reason, shared, replies, state, created_at: when } = escalation;
  const slot = h("div.slot");
  const replace = (updated) => {
    const next = card(updated, user);
    element.replaceWith(next);
    focus(next);
    changed();
  };
  const close = () => attempt(element, slot, async () => replace(await api.closeEscalation(id)));
  const element = h(
    "article.card.stack",
    h(
      "div.spread",
      h("h2", named("escalation", reason)),
      h(`span.pill.${state === "open" ? "warn" : "neutral"}`, named("escalation", state)),
    ),
    h("small", dotted(`${employee} → ${group}`, moment(when))),
    sharedFields(shared),
    replies.map(({ by, text, at }) => h("div.response", h("small", dotted(by, moment(at))), h("p.written", text))),
    state === "open" && user.groups?.includes(group) && replyForm(id, replace),
    slot,
    state === "open" && h("div.buttons", button(t("closeEscalation"), close, { symbol: "check" })),
  );
  return element;
}

function sharedFields(shared) {
  // The group is shown the answer's words, but not its sources or proposals.
  const answer = { answer: shared.answer, language: "", citations: [], findings: [], proposals: [] };
  const value = (name) => (name === "answer" ? h("dd", answerBody(answer)) : h("dd.written", shared[name]));
  const names = SHARED.filter((name) => shared[name]);
  return h(
    "dl.fields",
    names.map((name) => [h("dt", named("escalation", name)), value(name)]),
  );
}

function replyForm(id, replace) {
  const words = h("textarea", { required: true });
  const submit = async () => replace(await api.replyToEscalation(id, words.value));
  return form({ label: t("sendReply"), submit }, field(t("yourReply"), words));
}
