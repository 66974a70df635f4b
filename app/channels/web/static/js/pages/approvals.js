// Everything that waits for the employee's word, from any conversation or channel.

import * as api from "../api.js";
import { proposalCard } from "../approvals/card.js";
import { nothing } from "../controls.js";
import { h } from "../dom.js";
import { named, t } from "../language/words.js";
import { listing } from "./listing.js";

export function showRun({ run_id: id }) {
  location.hash = `#/runs/${id}`;
}

export const approvalsPage = () =>
  listing(t("approvals"), t("aboutApprovals"), async () => {
    const cards = (await api.approvals()).map((proposal) => [
      proposalCard(proposal, showRun),
      proposal.conversation_id && h("a.context", { href: `#/runs/${proposal.run_id}` }, t("seeConversation")),
    ]);
    return cards.length ? [h("h2.unseen", named("state", "pending")), cards] : nothing("pending", t("noApprovals"));
  });
