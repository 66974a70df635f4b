// The way around: lists with their counts, and past conversations. On a phone it is a drawer.

import { account } from "./account.js";
import * as api from "./api.js";
import { button, iconButton } from "./controls.js";
import { fill, focus, h } from "./dom.js";
import { onChanged } from "./events.js";
import { History } from "./history.js";
import { icon } from "./icons.js";
import { t } from "./language/words.js";

const REFRESH_MS = 60_000;
const sidebar = document.getElementById("sidebar");
const brand = () => h("p.brand", h("img", { src: "/static/icon.svg", alt: "" }), "Conserje");
const link = (href, symbol, label, count) =>
  h(
    "li",
    h("a", { href, onclick: closeDrawer }, symbol && icon(symbol), h("span.label", label), count && [" ", count]),
  );

export function showSidebar(me, restart, signal) {
  const counts = { approvals: h("span.count"), notifications: h("span.count"), escalations: h("span.count") };
  const history = new History(({ id, title }) => link(`#/conversations/${id}`, null, title), markCurrent);
  const skip = button(t("skip"), skipToContent);
  skip.classList.add("skip");
  sidebar.ariaLabel = t("menu");
  fill(
    sidebar,
    skip,
    brand(),
    button(t("newConversation"), begin, { symbol: "plus" }),
    pages(me, counts),
    history.element,
    account(me, restart),
  );
  const menu = iconButton("menu", t("menu"), null, { popovertarget: "sidebar" });
  fill(document.getElementById("bar"), menu, brand(), iconButton("plus", t("newConversation"), begin));
  keepFresh(() => Promise.allSettled([history.refresh(), count(me, counts)]), signal);
  addEventListener("hashchange", markCurrent, { signal });
  markCurrent();
}

function pages(me, counts) {
  return h(
    "ul",
    link("#/approvals", "pending", t("approvals"), counts.approvals),
    link("#/notifications", "bell", t("notifications"), counts.notifications),
    me.office === "local" && [link("#/mail", "mail", t("mail")), link("#/calendar", "calendar", t("calendar"))],
    link("#/escalations", "flag", t("escalations"), counts.escalations),
    link("#/memory", "memory", t("memory")),
    me.roles.includes("operator") && link("#/operator", "sliders", t("manage")),
  );
}

/** A failed refresh leaves the lists as they were: the view itself reports a server that is down. */
function keepFresh(refresh, signal) {
  const ifVisible = () => document.hidden || refresh();
  const timer = setInterval(ifVisible, REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("visibilitychange", ifVisible, { signal });
  addEventListener("hashchange", refresh, { signal });
  onChanged(refresh, signal);
  refresh();
}

async function count(me, counts) {
  const requests = api.requests().catch(() => []); // The rest is worth counting while the HR system is down.
  const [approvals, news, escalations] = await Promise.all([api.approvals(), api.notifications(), api.escalations()]);
  const awaitsMe = ({ awaits_group: awaits, group }) => awaits && me.user.groups?.includes(group);
  counts.notifications.textContent = news.filter(({ delivered }) => !delivered).length || "";
  counts.escalations.textContent = escalations.filter(awaitsMe).length || "";
  counts.approvals.textContent = approvals.length + (await requests).length || "";
}

function markCurrent() {
  for (const anchor of sidebar.querySelectorAll("li a")) {
    anchor.ariaCurrent = `${location.hash}/`.startsWith(`${anchor.hash}/`) ? "page" : null;
  }
}

function skipToContent() {
  closeDrawer();
  focus(document.querySelector(".composer textarea") ?? document.querySelector("main"));
}

function begin() {
  closeDrawer();
  location.hash = "#/";
  document.querySelector(".composer textarea")?.focus();
}

const closeDrawer = () => sidebar.togglePopover(false);
