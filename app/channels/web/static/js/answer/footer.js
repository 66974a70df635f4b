// Under an answer: its sources, and what can be done with it.

import * as api from "../api.js";
import { attempt, button, field, form, iconButton, notice } from "../controls.js";
import { announce, fill, h } from "../dom.js";
import { changed } from "../events.js";
import { icon } from "../icons.js";
import { dotted, seconds } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { KIND_ICONS, openSource } from "../panels/source.js";
import { openTrace } from "../panels/trace.js";
import { team } from "../team.js";
import { unescaped } from "./markdown.js";

export function answerFooter(answer, helpful, comment) {
  const slot = h("div.slot");
  const actions = h("div.actions");
  const act = (work) => attempt(actions, slot, work);
  const disputing = iconButton("flag", t("dispute"), () => ask(slot, disputing, disputeQuestion(answer)));
  fill(
    actions,
    thumbs(answer, { helpful, comment }, slot, act),
    navigator.clipboard && iconButton("copy", t("copy"), () => act(() => copy(answer, slot))),
    disputing,
    button(t("trace"), () => openTrace(answer), { look: "quiet", symbol: "trace" }),
    h("small", dotted(...answer.specialists.map((name) => named("agent", name)), seconds(answer.usage.seconds))),
  );
  return h("footer.answer-footer", sources(answer), actions, slot);
}

function sources({ run_id: runId, citations, findings, status }) {
  const chips = [...Map.groupBy(citations, ({ source }) => source)].map(([source, [first]]) =>
    h(
      "button.chip",
      { type: "button", onclick: () => openSource(runId, first) },
      icon(KIND_ICONS[first.kind]),
      h("span", source),
    ),
  );
  const verified = findings.filter((finding) => finding.status === "verified").length;
  const items = [
    ...chips,
    verified > 0 &&
      h(
        "span.legend",
        { title: t("verifiedMeans") },
        icon("check"),
        t("verifiedCount", { verified, all: findings.length }),
      ),
    ["partial", "escalated"].includes(status) && h("span.pill.warn", named("status", status)),
  ].filter(Boolean);
  return items.length > 0 && h("div.sources", { role: "group", "aria-label": t("sources") }, items);
}

function thumbs(answer, rated, slot, act) {
  const buttons = [true, false].map((helpful) => {
    const rate = async () => {
      await api.rate(answer.run_id, helpful);
      if (helpful !== rated.helpful) Object.assign(rated, { helpful, comment: null });
      for (const other of buttons) other.ariaPressed = String(other === thumb);
      announce(t("thanks"));
      if (!helpful) ask(slot, thumb, commentQuestion(answer, rated));
    };
    const label = helpful ? t("helpful") : t("unhelpful");
    const thumb = iconButton(helpful ? "up" : "down", label, () => act(rate), {
      "aria-pressed": rated.helpful === helpful,
    });
    return thumb;
  });
  return buttons;
}

async function copy(answer, slot) {
  const notes = answer.citations.map(({ n, source, section }) => `[${n}] ${dotted(source, section)}`);
  await navigator.clipboard.writeText([unescaped(answer.answer), notes.join("\n")].join("\n\n").trim());
  confirm(slot, t("copied"));
}

const commentQuestion = (answer, rated) => ({
  typed: rated.comment,
  label: t("whatWasWrong"),
  hint: team.sharesGaps && t("ratedIsShared"),
  required: true,
  action: t("send"),
  async send(comment) {
    await api.rate(answer.run_id, false, comment);
    rated.comment = comment;
    return t("thanks");
  },
});

const disputeQuestion = (answer) => ({
  label: t("disputeNote"),
  hint: t("disputeShares"),
  action: t("sendToPerson"),
  async send(note) {
    const { group } = await api.dispute(answer.run_id, note);
    changed();
    return t("disputed", { group: named("group", group) });
  },
});

/** Ask for a few words in `slot`, then give the focus back to `opener`. */
function ask(slot, opener, { label, hint, required, typed, action, send }) {
  const words = h("textarea", { required }, typed);
  const cancel = () => {
    fill(slot);
    opener.focus();
  };
  const submit = async () => {
    confirm(slot, await send(words.value));
    opener.focus();
  };
  fill(slot, h("div.card", form({ label: action, submit, cancel }, field(label, words, hint))));
  words.focus();
}

function confirm(slot, text) {
  fill(slot, notice("good", "check", h("p", text)));
  announce(text);
}
