// The local office's inbox, outbox and drafts, where an approved mail can be seen to arrive.

import { attachedTable } from "../answer/table.js";
import * as api from "../api.js";
import { nothing, tabs } from "../controls.js";
import { h } from "../dom.js";
import { isToday, moment, time } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { listing } from "./listing.js";

const LATEST = 100;

export function mailPage(_, folder) {
  const source = { sent: "outbox", drafts: "drafts" }[folder] ?? "inbox";
  const sent = source !== "inbox";
  return listing(t("mail"), t("aboutMail"), async () => {
    const messages = (await api.mail(source, LATEST)).reverse();
    return [
      tabs(
        t("folders"),
        ["#/mail", t("inbox"), source === "inbox"],
        ["#/mail/sent", t("sent"), source === "outbox"],
        ["#/mail/drafts", t("drafts"), source === "drafts"],
      ),
      messages.length
        ? h(
            "ul.card.rows",
            messages.map((message) => row(message, sent)),
          )
        : nothing("mail", t("noMail")),
    ];
  });
}

function row({ id, from, to, cc, bcc, subject, body, attachments, at, unread }, sent) {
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
    [named("argument", "bcc"), bcc.join(", ")],
  ];
  const fields = people.filter(([, value]) => value).map(([label, value]) => [h("dt", label), h("dd", value)]);
  const files = attachments.map(({ name, table }) => attachedTable(table, name));
  const contents = h("div.stack", h("dl.fields", fields), h("p.written", body), files);
  return h("li.mail", h("details", { ontoggle }, summary, contents));
}
