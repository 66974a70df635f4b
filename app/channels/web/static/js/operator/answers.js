// Approved answers: the list, and the form that starts blank, from a gap, from an escalation, or from one of them.

import * as api from "../api.js";
import { confirming, field, form, nothing, notice } from "../controls.js";
import { announce, fill, focus, h } from "../dom.js";
import { icon } from "../icons.js";
import { date, dotted, number, wallClock } from "../language/formats.js";
import { t } from "../language/words.js";
import { readerPills, readersPicker } from "./readers.js";

const LIST = "#/operator/answers";
const [MAX_QUESTION, MAX_ANSWER] = [500, 1500];
const REVIEW_MS = 180 * 24 * 3600 * 1000;
const day = (when) => wallClock(when).slice(0, 10);

/** After `#/operator/answers`: nothing, `/new`, `/gap/ID`, `/escalation/ID` or `/edit/ID`. */
export async function answersTab({ me }, from, id) {
  if (from) return editor(me, ...(await Promise.all([start(from, id), api.library()])));
  const list = h("div.stack");
  async function show() {
    const cards = (await api.answers()).map((answer) => card(answer, remove));
    return fill(list, cards.length ? cards : nothing("check", t("noAnswers")));
  }
  async function remove(answerId) {
    await api.removeAnswer(answerId);
    focus(await show());
    announce(t("removed"));
  }
  return [h("div.buttons", h("a.button.plain", { href: `${LIST}/new` }, icon("plus"), t("newAnswer"))), await show()];
}

function card({ id, question, answer, readers, owner, review_on: review, cites, needs_review: due, told }, remove) {
  const changed = cites.filter((cited) => cited.changed).map(({ source }) => source);
  const facts = dotted(
    owner ?? t("noOwner"),
    t("reviewOn", { day: date(review) }),
    cites.length > 0 && t("restsOn", { sources: cites.map(({ source }) => source).join(", ") }),
    told > 0 && t("told", { count: number(told) }),
  );
  return h(
    "article.card.stack",
    h("div.spread", h("h2.written", question), due && h("span.pill.bad", t("needsReview"))),
    h("p.written", answer),
    changed.length > 0 && notice("warn", "warning", h("p", t("sourceChanged", { sources: changed.join(", ") }))),
    h("p.facts", readerPills(readers), h("small", facts)),
    h(
      "div.buttons",
      h("a.button.plain", { href: `${LIST}/edit/${id}` }, icon("edit"), due ? t("review") : t("edit")),
      confirming(t("remove"), t("removeForGood"), () => remove(id)),
    ),
  );
}

/** What the form starts with. */
async function start(from, id) {
  if (from === "edit") return api.answer(id);
  if (from === "new") return {};
  const found = (await (from === "gap" ? api.gaps() : api.escalations(true))).find((one) => one.id === id);
  if (!found) throw new Error(t("notThere"));
  if (from === "gap") return { question: found.question, gap: id, examples: found.examples };
  const reply = found.replies.findLast(({ by }) => by !== found.employee);
  return { question: found.shared.question, answer: reply?.text, personal: true };
}

function editor(me, given, { documents, groups }) {
  const question = h("input", { type: "text", required: true, maxlength: MAX_QUESTION, value: given.question });
  const answer = h("textarea", { required: true, maxlength: MAX_ANSWER }, given.answer);
  const readers = readersPicker(groups, given.readers ?? ["everyone"]);
  const owner = h("input", { type: "email", required: true, value: given.owner ?? me.user.email });
  const later = given.review_on > day(Date.now()) ? given.review_on : day(Date.now() + REVIEW_MS);
  const review = h("input", { type: "date", required: true, value: later });
  const cites = citePicker(documents, given.cites ?? []);
  const cancel = () => (location.hash = given.gap ? "#/operator/gaps" : LIST);
  async function submit() {
    const words = { question: question.value, answer: answer.value, readers: readers.read(), gap: given.gap };
    await api.saveAnswer(given.id, { ...words, owner: owner.value, review_on: review.value, cites: cites.read() });
    announce(t("saved"));
    location.hash = LIST;
  }
  const others = given.examples?.slice(1).join(" · ");
  return h(
    "div.card",
    form(
      { label: t("approveAnswer"), submit, cancel },
      given.personal && notice("warn", "warning", h("p", t("takeOutPersonal"))),
      field(t("theQuestion"), question, others && t("alsoAsked", { others })),
      field(t("theAnswer"), answer, t("quotedWhole")),
      readers.element,
      cites.element,
      field(t("owner"), owner),
      field(t("reviewDate"), review),
    ),
  );
}

/** A document that has gone cannot be cited again, so the one that took its name stands in. */
function citePicker(documents, cited) {
  const chosen = h("div.choices");
  const add = ({ id, source }) =>
    chosen.querySelector(`[value="${id}"]`) ??
    chosen.append(h("label.choice", h("input", { type: "checkbox", value: id, checked: true }), source));
  const options = documents.map(({ source }) => h("option", source));
  const select = h("select", h("option", t("addDocument")), options);
  select.addEventListener("change", () => {
    if (select.selectedIndex) add(documents[select.selectedIndex - 1]);
    select.selectedIndex = 0;
  });
  for (const { id, source } of cited) {
    const current = documents.find((one) => one.id === id) ?? documents.find((one) => one.source === source);
    if (current) add(current);
  }
  const element = h("div.stack.tight", field(t("citedDocuments"), select, t("flaggedOnChange")), chosen);
  return { element, read: () => [...chosen.querySelectorAll(":checked")].map(({ value }) => value) };
}
