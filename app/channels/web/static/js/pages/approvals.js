// Everything that waits for the employee's word: their team's requests, and proposals from any conversation or channel.

import * as api from "../api.js";
import { proposalCard } from "../approvals/card.js";
import { requestCard } from "../approvals/request.js";
import { nothing, problem } from "../controls.js";
import { h } from "../dom.js";
import { t } from "../language/words.js";
import { listing } from "./listing.js";

function showRun({ run_id: id }) {
  location.hash = `#/runs/${id}`;
}

export const approvalsPage = () =>
  listing(t("approvals"), t("aboutApprovals"), async () => {
    const [requests, proposals] = await Promise.all([teamRequests(), api.approvals()]);
    const cards = proposals.map((proposal) => [
      proposalCard(proposal, showRun),
      proposal.conversation_id && h("a.context", { href: `#/runs/${proposal.run_id}` }, t("seeConversation")),
    ]);
    const groups = [
      requests.length > 0 && [h("h2.group", t("teamRequests")), requests],
      cards.length > 0 && [h("h2.group", t("inYourName")), cards],
    ];
    return groups.some(Boolean) ? groups : nothing("pending", t("noApprovals"));
  });

/** If they cannot be read, that is said in their place: "nothing waits" would be a guess. */
const teamRequests = () =>
  api.requests().then(
    (found) => found.map(requestCard),
    (error) => [problem(error)],
  );
