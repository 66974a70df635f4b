// Start-up: who is this, and then the frame and the view that the address names.

import * as api from "./api.js";
import { button, problem, showRemedies } from "./controls.js";
import { fill, h } from "./dom.js";
import { useTimeZone } from "./language/formats.js";
import { isNamed, language, named, t } from "./language/words.js";
import { preference } from "./preferences.js";
import { showView } from "./router.js";
import { showSidebar } from "./sidebar.js";
import { useTeam } from "./team.js";

let lifetime;

async function start() {
  lifetime?.abort();
  lifetime = new AbortController();
  document.documentElement.lang = language();
  document.documentElement.dataset.theme = preference("theme") ?? "auto";
  try {
    enter(await api.me(), lifetime.signal);
  } catch (error) {
    showDoor(error);
  }
}

function enter(me, signal) {
  useTimeZone(me.user.timezone);
  useTeam(me);
  showRemedies(me.roles);
  showSidebar(me, start, signal);
  showView(me, { first: true });
  addEventListener("hashchange", () => showView(me), { signal });
}

function showDoor(error) {
  const refused = refusal();
  const signOut = () => api.signOut().then(start, showDoor);
  const way = error.signIn
    ? [refused, h("a.button.primary", { href: error.signIn }, t("signInWithWork"))]
    : [problem(error, start), error.status === 403 && button(t("signOut"), signOut)];
  const logo = h("img", { src: "/static/icon.svg", alt: "" });
  for (const id of ["sidebar", "bar"]) fill(document.getElementById(id));
  fill(document.querySelector("main"), h("div.door", logo, h("h1", "Conserje"), h("p.faint", t("introduction")), way));
}

/** A sign-in that failed comes back as `#/refused/CODE`. */
function refusal() {
  const [, view, code] = location.hash.split("/");
  if (view !== "refused") return null;
  history.replaceState(null, "", "/");
  return problem(new Error(isNamed("refusal", code) ? named("refusal", code) : t("signInFailed")));
}

start();
