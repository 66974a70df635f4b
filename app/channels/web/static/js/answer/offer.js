// Under an unanswered question: the way to a person. Pressing it only draws up the card.

import * as api from "../api.js";
import { proposalCard } from "../approvals/card.js";
import { attempt, button } from "../controls.js";
import { fill, focus, h } from "../dom.js";
import { changed } from "../events.js";
import { t } from "../language/words.js";

const ALIVE = ["pending", "executing", "unknown", "done"];

export function personOffer({ run_id: runId, offer, proposals }) {
  if (!offer || proposals.some(({ state }) => ALIVE.includes(state))) return null;
  const [element, slot] = [h("div.stack"), h("div.slot")];
  async function drawUp() {
    focus(fill(element, proposalCard(await api.askPerson(runId))).firstChild);
    changed();
  }
  const ask = button(t("askGroup", { group: offer.name }), () => attempt(element, slot, drawUp), { symbol: "person" });
  return fill(element, h("div.buttons", ask), slot);
}
