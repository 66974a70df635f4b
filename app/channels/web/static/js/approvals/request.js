// A colleague's request, decided where it is shown. A choice that asks why takes a second press.

import * as api from "../api.js";
import { attempt, button, field, form } from "../controls.js";
import { announce, fill, focus, h } from "../dom.js";
import { changed } from "../events.js";
import { specialistIcon } from "../icons.js";
import { named, t } from "../language/words.js";
import { fields, proposalCard } from "./card.js";

export function requestCard({ id, specialist, title, fields: pairs, choices }) {
  const [footer, slot] = [h("footer"), h("div.slot")];
  const header = h(
    "header",
    specialistIcon(specialist),
    h("h3", title),
    h("span.pill.warn", named("state", "pending")),
  );
  const element = h("section.card.proposal", { "aria-label": title }, header, fields(pairs), slot, footer);

  async function decide({ name }, comment = "") {
    const decision = await api.answerRequest(id, name, comment).finally(changed);
    const outcome = proposalCard(decision, () => {});
    element.replaceWith(outcome);
    focus(outcome);
    announce(outcome.innerText);
  }

  function askWhy(choice) {
    const reason = h("textarea");
    const cancel = () => offer().querySelector("button").focus();
    const submit = () => decide(choice, reason.value);
    fill(footer, form({ label: choice.label, submit, cancel }, field(t("reason"), reason, t("reasonIsShared"))));
    reason.focus();
  }

  function offer() {
    const buttons = choices.map((choice) =>
      choice.asks_why
        ? button(`${choice.label}…`, () => askWhy(choice))
        : button(choice.label, () => attempt(element, slot, () => decide(choice)), {
            look: "primary",
            symbol: "check",
          }),
    );
    return fill(footer, h("div.buttons", buttons));
  }

  offer();
  return element;
}
