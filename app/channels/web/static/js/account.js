// Who is signed in, and this browser's language and theme.

import * as api from "./api.js";
import { attempt, button } from "./controls.js";
import { h } from "./dom.js";
import { LANGUAGES, language, t } from "./language/words.js";
import { prefer, preference } from "./preferences.js";

export function account(me, restart) {
  const slot = h("div.slot.who");
  const leave = (request) =>
    attempt(element, slot, async () => {
      await request();
      location.replace("/"); // A fresh page, so that nothing of one person's stays on another's screen.
    });
  const themes = { auto: t("themeAuto"), light: t("themeLight"), dark: t("themeDark") };
  const element = h(
    "div.account",
    who(me, leave),
    slot,
    select(t("language"), Object.entries(LANGUAGES), language(), (code) => speak(code, restart)),
    select(t("theme"), Object.entries(themes), preference("theme"), paint),
  );
  return element;
}

function who({ user, users, sign_in: signedIn }, leave) {
  const initials = user.name
    .split(" ")
    .slice(0, 2)
    .map(([letter]) => letter);
  const everyone = new Map([...users, user].map(({ email, name }) => [email, name]));
  const name = users.length
    ? select(t("switchUser"), [...everyone], user.email, (email) => leave(() => api.switchUser(email)))
    : h("strong", user.name);
  return h(
    "div.who",
    h("span.avatar.good", { "aria-hidden": true }, initials),
    h("div", name, h("small", user.email)),
    signedIn && button(t("signOut"), () => leave(api.signOut), { look: "quiet" }),
  );
}

function select(label, options, current, choose) {
  const items = options.map(([value, text]) => h("option", { value, selected: value === current }, text));
  return h("select", { "aria-label": label, title: label, onchange: ({ target }) => choose(target.value) }, items);
}

function speak(code, restart) {
  prefer("language", code);
  restart();
}

function paint(theme) {
  prefer("theme", theme);
  document.documentElement.dataset.theme = theme;
}
