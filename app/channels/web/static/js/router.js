// The address's hash names the view, so that reloading, going back and links from Teams all work.

import * as api from "./api.js";
import { Conversation } from "./chat/conversation.js";
import { problem } from "./controls.js";
import { fill, focus, h } from "./dom.js";
import { operatorPage } from "./operator/section.js";
import { approvalsPage } from "./pages/approvals.js";
import { calendarPage } from "./pages/calendar.js";
import { escalationsPage } from "./pages/escalations.js";
import { mailPage } from "./pages/mail.js";
import { memoryPage } from "./pages/memory.js";
import { notificationsPage } from "./pages/notifications.js";
import { closePanel } from "./panels/panel.js";
import { openSource } from "./panels/source.js";

const main = document.querySelector("main");
const newConversation = (context) => new Conversation(context).element;
const VIEWS = new Map([
  ["conversations", (context, id) => new Conversation(context, id).element],
  ["runs", runView],
  ["approvals", approvalsPage],
  ["notifications", notificationsPage],
  ["mail", mailPage],
  ["calendar", calendarPage],
  ["escalations", escalationsPage],
  ["memory", memoryPage],
  ["operator", operatorPage],
]);
let lifetime;

export async function showView(me, { first = false } = {}) {
  lifetime?.abort();
  const { signal } = (lifetime = new AbortController());
  const [, name, ...rest] = location.hash.split("/");
  closePanel();
  document.title = "Conserje";
  try {
    const view = await (VIEWS.get(name) ?? newConversation)({ me, signal }, ...rest);
    if (signal.aborted) return;
    fill(main, view);
    const start = main.querySelector("[data-start]");
    if (start && !(first && start.matches("h1"))) focus(start);
  } catch (error) {
    if (!signal.aborted)
      fill(
        main,
        h(
          "div.door",
          problem(error, () => showView(me)),
        ),
      );
  }
}

/** `#/runs/ID` and `#/runs/ID/citations/N`: the run in its conversation, with that source open. */
async function runView(context, id, _, n) {
  const run = await api.run(id);
  const conversation = new Conversation(context, run.conversation_id, id);
  const citation = run.answer?.citations.find((cited) => String(cited.n) === n);
  if (citation) conversation.loaded.then(() => context.signal.aborted || openSource(id, citation));
  return conversation.element;
}
