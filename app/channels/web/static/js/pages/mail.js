// The local office's inbox and outbox, where an approved mail can be seen to arrive.

import * as api from "../api.js";
import { nothing, tabs } from "../controls.js";
import { h } from "../dom.js";
import { isToday, moment, time } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { listing } from "./listing.js";

const LATEST = 100;

export function mailPage(_, folder) {
  const sent = folder === "sent";
  return listing(t("mail"), t("aboutMail"), async () => {
    const messages = (await api.mail(sent ? "outbox" : "inbox", LATEST)).reverse();
    return [
      tabs(t("folders"), ["#/mail", t("inbox"), !sent], ["#/mail/sent", t("sent"), sent]),
      messages.length
        ? h(
            "ul.card.rows",
            messages.map((message) => row(message, sent)),
          )
        : nothing("mail", t("noMail")),
    ];
  });
}

function row({ id, from, to, cc, subject, body, at, unread }, sent) {
  const dot = unread && !sent && h("span.unread", { role: "img", "aria-label": t("unread") });
  // If this fails it merely stays unread.
  const ontoggle = () =>
    dot?.isConnected &&
    api.markMailRead(id).then(
      () => dot.remove(),
      () => {},
    );
  const summary = h(
    "summary",
    h("span", dot, h("strong", sent ? to.join(", ") : from)),
    h("small", isToday(at) ? time(at) : moment(at)),
    h("span.subject.faint", subject),
  );
  const people = [
    [t("from"), from],
    [named("argument", "to"), to.join(", ")],
    [named("argument", "cc"), cc.join(", ")],
  ];
  const fields = people.filter(([, value]) => value).map(([label, value]) => [h("dt", label), h("dd", value)]);
  return h(
    "li.mail",
    h("details", { ontoggle }, summary, h("div.stack", h("dl.fields", fields), h("p.written", body))),
  );
}
