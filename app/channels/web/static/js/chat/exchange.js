// One question and what became of it.

import { answerBody } from "../answer/body.js";
import { answerFooter } from "../answer/footer.js";
import { personOffer } from "../answer/offer.js";
import { button, notice, problem } from "../controls.js";
import { fill, h } from "../dom.js";
import { Failure } from "../http.js";
import { t } from "../language/words.js";

export class Exchange {
  reply = h("div.reply");

  /** With no `question`, it carries on from an approval. */
  constructor(question, askAgain, onContinued) {
    this.askAgain = () => askAgain(question);
    this.onContinued = onContinued;
    this.element = h("article.exchange", question && h("h2.question.written", question), this.reply);
  }

  /** `outcome` is a stored exchange or an ended job. */
  show({ answer, error, state, rating, comment }) {
    if (answer) {
      const footer = answerFooter(answer, rating ? rating > 0 : null, comment);
      fill(this.reply, answer.messages.map(news), answerBody(answer, this.onContinued), personOffer(answer), footer);
    } else if (state === "stopped" || error?.code === "stopped") {
      fill(this.reply, h("div.buttons", h("p.faint", t("stopped")), button(t("askAgain"), this.askAgain)));
    } else {
      fill(this.reply, problem(new Failure(error ?? { message: t("noAnswer") }), this.askAgain));
    }
    return this;
  }
}

function news({ text, choices }) {
  return notice(
    "good",
    "bell",
    h("p.written", text),
    choices.length > 0 && h("a", { href: "#/approvals" }, t("respond")),
  );
}
