// News from outside a conversation. A choice only draws up a proposal, which still has to be approved.

import { answerBody } from "../answer/body.js";
import * as api from "../api.js";
import { attempt, button, nothing } from "../controls.js";
import { fill, focus, h } from "../dom.js";
import { changed } from "../events.js";
import { moment } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { showRun } from "./approvals.js";
import { listing } from "./listing.js";

export const notificationsPage = () =>
  listing(t("notifications"), t("aboutNotifications"), async () => {
    const messages = await api.notifications();
    // If this fails they merely stay new.
    if (messages.some(({ delivered }) => !delivered)) api.markRead().then(changed, () => {});
    return messages.length ? messages.map(notification) : nothing("bell", t("noNotifications"));
  });

function notification({ id, text, choices, delivered, created_at: when }) {
  const [slot, result] = [h("div.slot"), h("div.slot")];
  const choose = async (index) => {
    focus(fill(result, answerBody(await api.choose(id, index), showRun)));
    changed();
  };
  const buttons = choices.map(([tool, { decision }], index) =>
    button(named("choice", decision ?? tool), () => attempt(element, slot, () => choose(index))),
  );
  const element = h(
    "article.card.stack",
    h("div.spread", h("h2", h("small", moment(when))), !delivered && h("span.pill.good", t("new"))),
    h("p.written", text),
    buttons.length > 0 && h("div.buttons", buttons),
    slot,
    result,
  );
  return element;
}
