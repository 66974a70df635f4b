// News from outside a conversation. A request can be decided here for as long as it awaits the reader.

import * as api from "../api.js";
import { requestCard } from "../approvals/request.js";
import { nothing } from "../controls.js";
import { h } from "../dom.js";
import { changed } from "../events.js";
import { moment } from "../language/formats.js";
import { t } from "../language/words.js";
import { listing } from "./listing.js";

export const notificationsPage = () =>
  listing(t("notifications"), t("aboutNotifications"), async () => {
    const [messages, requests] = await Promise.all([api.notifications(), api.requests().catch(() => null)]);
    // If this fails they merely stay new.
    if (messages.some(({ delivered }) => !delivered)) api.markRead().then(changed, () => {});
    const cards = messages.map((message) => notification(message, requests));
    return cards.length ? cards : nothing("bell", t("noNotifications"));
  });

/** `requests` is null when they could not be read. */
function notification({ text, choices, delivered, escalation_id: escalation, created_at: when }, requests) {
  const offers = ({ tool, draft }) => choices.some(([name, { request }]) => name === tool && request === draft.request);
  const request = requests?.find((one) => one.choices.some(offers));
  if (request) return requestCard(request);
  const asked = choices.length > 0;
  return h(
    "article.card.stack",
    h("div.spread", h("h2", h("small", moment(when))), !delivered && h("span.pill.good", t("new"))),
    h("p.written", text),
    asked && (requests ? h("small", t("settled")) : h("a", { href: "#/approvals" }, t("respond"))),
    escalation && h("a", { href: `#/escalations/${escalation}` }, t("seeThread")),
  );
}
