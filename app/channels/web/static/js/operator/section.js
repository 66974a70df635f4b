// The operator's section: `#/operator/TAB`. The server refuses its routes to anyone else.

import { tabs } from "../controls.js";
import { t } from "../language/words.js";
import { listing } from "../pages/listing.js";
import { answersTab } from "./answers.js";
import { documentsTab } from "./documents.js";
import { gapsTab } from "./gaps.js";
import { usageTab } from "./usage.js";

export function operatorPage(context, wanted, ...rest) {
  const all = [
    ["gaps", t("gaps"), t("aboutGaps"), gapsTab],
    ["answers", t("answers"), t("aboutAnswers"), answersTab],
    ["documents", t("documents"), t("aboutDocuments"), documentsTab],
    ["usage", t("usage"), t("aboutUsage"), usageTab],
  ];
  const [current, tab, explanation, build] = all.find(([name]) => name === wanted) ?? all[0];
  const page = listing(current === "answers" ? t("approvedAnswers") : tab, explanation, () => build(context, ...rest));
  const links = all.map(([name, label]) => [`#/operator/${name}`, label, name === current]);
  page.firstChild.classList.add("operator");
  page.firstChild.prepend(tabs(t("manage"), ...links));
  return page;
}
