// Questions handed to people: the employee's own, and those for their groups. Each is a thread in which both can write.

import { answerBody } from "../answer/body.js";
import * as api from "../api.js";
import { attempt, button, field, form, nothing, tabs } from "../controls.js";
import { focus, h } from "../dom.js";
import { changed } from "../events.js";
import { dotted, moment } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { listing } from "./listing.js";

/** `#/escalations`, `#/escalations/closed`, or `#/escalations/ID` for one. */
export const escalationsPage = ({ me }, which) =>
  listing(t("escalations"), t("aboutEscalations"), async () => {
    const wanted = ({ id, state }) => [id, state].includes(which || "open");
    const found = (await api.escalations(Boolean(which))).filter(wanted).reverse();
    return [
      tabs(
        t("escalations"),
        ["#/escalations", t("openOnes"), !which],
        ["#/escalations/closed", t("closedOnes"), which === "closed"],
      ),
      found.length ? found.map((escalation) => card(escalation, me)) : nothing("flag", t("noEscalations")),
    ];
  });

function card(escalation, me) {
  const { user, roles } = me;
  const { employee, group, reason, shared, replies, state, names, created_at: when } = escalation;
  const replace = (updated) => {
    const next = card(updated, me);
    element.replaceWith(next);
    focus(next);
    changed();
  };
  const own = employee === user.email;
  const thread = [...(shared.note ? [{ by: employee, text: shared.note, at: when }] : []), ...replies];
  const message = ({ by, text, at }) =>
    h(
      "div.response",
      { "data-own": by === user.email },
      h("small", dotted(by === user.email ? named("agent", "employee") : (names[by] ?? by), moment(at))),
      h("p.written", text),
    );
  const element = h(
    "article.card.stack",
    h("div.spread", h("h2", named("escalation", reason)), status(escalation, own)),
    h("small", dotted(`${names[employee]} (${employee}) → ${named("group", group)}`, moment(when))),
    sharedFields(shared),
    thread.map(message),
    roles.includes("operator") &&
      replies.some(({ by }) => by !== employee) &&
      h("a.context", { href: `#/operator/answers/escalation/${escalation.id}` }, t("makeAnswer")),
    state === "open" ? replyForm(escalation, replace) : own && reopening(escalation, replace),
  );
  return element;
}

function status({ state, awaits_group: awaitsGroup }, own) {
  if (state === "closed") return h("span.pill.neutral", named("escalation", state));
  if (!awaitsGroup) return h("span.pill.good", named("escalation", "answered"));
  return own ? h("span.pill.neutral", named("escalation", "sent")) : h("span.pill.warn", named("state", "pending"));
}

function sharedFields(shared) {
  // The group is shown the answer's words, but not its sources or proposals.
  const words = shared.answer?.replace(/(?<!\\)\[\d+\]/g, "");
  const answer = { answer: words, language: "", citations: [], findings: [], proposals: [] };
  return h(
    "dl.fields",
    h("dt", named("escalation", "question")),
    h("dd.written", shared.question),
    words && [h("dt", named("escalation", "answer")), h("dd", answerBody(answer))],
  );
}

/** Closing sends whatever has been typed, and its button says so. */
function replyForm({ id }, replace) {
  const [words, slot] = [h("textarea", { required: true }), h("div.slot")];
  const typed = () => words.value.trim();
  const label = h("span", t("closeEscalation"));
  async function close() {
    if (typed()) await api.replyToEscalation(id, words.value);
    words.value = "";
    replace(await api.closeEscalation(id));
  }
  const more = button(label, () => attempt(element, slot, close), { symbol: "check" });
  const submit = async () => replace(await api.replyToEscalation(id, words.value));
  const element = form({ label: t("sendReply"), submit, more }, field(t("yourReply"), words), slot);
  words.addEventListener("input", () => (label.textContent = typed() ? t("sendAndClose") : t("closeEscalation")));
  return element;
}

function reopening({ id }, replace) {
  const words = h("textarea", { required: true });
  const submit = async () => replace(await api.replyToEscalation(id, words.value));
  const writing = form({ label: t("sendReply"), submit }, field(t("yourReply"), words));
  return h("details", h("summary.faint", t("reopen")), writing);
}
