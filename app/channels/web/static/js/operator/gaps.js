// What staff asked and the documents did not answer, the commonest first.

import * as api from "../api.js";
import { confirming, nothing } from "../controls.js";
import { announce, fill, focus, h } from "../dom.js";
import { date, dotted, number } from "../language/formats.js";
import { t } from "../language/words.js";

export async function gapsTab({ me }) {
  if (!me.shares_gaps) return nothing("gap", t("gapsOff"));
  const list = h("div.stack");
  async function show() {
    const gaps = await api.gaps();
    const cards = gaps.map((gap) => card(gap, dismiss));
    return fill(list, cards.length ? cards : nothing("check", t("noGaps")));
  }
  async function dismiss(id) {
    await api.dismissGap(id);
    focus(await show());
    announce(t("dismissed"));
  }
  return show();
}

function card({ id, question, count, examples, people, disliked, last_asked: day }, dismiss) {
  const others = examples.slice(1).map((text) => h("li.written", text));
  const facts = dotted(
    people === 1 ? t("onePerson") : t("manyPeople", { count: number(people) }),
    disliked > 0 && t("ratedDown", { count: number(disliked) }),
    t("lastAsked", { day: date(day) }),
  );
  return h(
    "article.card.gap",
    h("p.tally", h("strong", number(count)), " ", h("small", count === 1 ? t("oneTime") : t("manyTimes"))),
    h("div", h("h2.written", question), others.length > 0 && h("ul.faint", others), h("small", facts)),
    h(
      "div.buttons",
      h("a.button.primary", { href: `#/operator/answers/gap/${id}` }, t("answerIt")),
      confirming(t("dismiss"), t("dismissGap"), () => dismiss(id)),
    ),
  );
}
