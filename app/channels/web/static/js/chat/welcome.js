// An empty conversation: what Conserje is for, and a first question for each specialist that this team has.

import { h } from "../dom.js";
import { specialistIcon } from "../icons.js";
import { isNamed, named, t } from "../language/words.js";

export function welcome({ user, specialists, sample }, suggest) {
  const suggestions = specialists.map(({ name, purpose }) => {
    const question = isNamed("suggestion", name) ? named("suggestion", name) : null;
    const content = [specialistIcon(name), h("small", named("agent", name)), h("span", question ?? purpose)];
    return h("li", h("button.card", { type: "button", onclick: () => suggest(question ?? "") }, content));
  });
  return h(
    "div.measure.welcome",
    h("h1", t("greeting", { name: user.name.split(" ")[0] })),
    h("p", t("introduction")),
    h("ul.suggestions", { "aria-label": t("suggestions") }, suggestions),
    sample && h("small", t("sample")),
  );
}
