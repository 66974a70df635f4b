// The local office's calendar, day by day, from any date.

import * as api from "../api.js";
import { field, load, nothing } from "../controls.js";
import { h } from "../dom.js";
import { date, dotted, time, wallClock, weekday } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { listing } from "./listing.js";

const DAYS = 60;
const DAY_MS = 86_400_000;
const shifted = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

/** `#/calendar` starts today, and `#/calendar/2027-06-01` on that day. */
export function calendarPage({ me: { user } }, day) {
  const about = t("aboutCalendar", { days: DAYS, zone: user.timezone.replaceAll("_", " ") });
  return listing(t("calendar"), about, () => {
    const [events, links] = [h("div.stack"), h("div.buttons")];
    const from = h("input", { type: "date", min: "1970-01-01", max: "8999-12-31", required: true });
    function show(first) {
      const link = (days, label) => h("a.button.plain", { href: `#/calendar/${shifted(first, days)}` }, label);
      links.replaceChildren(link(-DAYS, t("earlierDays")), link(DAYS, t("laterDays")));
      const content = h("div.stack");
      events.replaceChildren(content); // A slower reply for an earlier date fills what is no longer shown.
      load(content, () => days(first, user));
    }
    from.addEventListener("change", () => {
      if (!from.validity.valid) return;
      history.replaceState(null, "", `#/calendar/${from.value}`);
      show(from.value);
    });
    from.value = day ?? "";
    if (!from.validity.valid) from.value = wallClock(Date.now()).slice(0, 10);
    show(from.value);
    return [h("div.period", field(t("fromDay"), from), links), events];
  });
}

async function days(first, user) {
  const found = Map.groupBy(await api.calendar(first, DAYS), ({ start }) => weekday(start));
  const rows = (events) => events.map((event) => row(event, user));
  const groups = [...found].map(([day, events]) => [h("h2.group", day), h("ul.card.rows", rows(events))]);
  return groups.length ? groups : nothing("calendar", t("noMeetings", { day: date(shifted(first, DAYS - 1)) }));
}

function row(event, user) {
  const { subject, body, start, end, all_day: allDay, organizer, attendees, room, link, online, response } = event;
  const others = [organizer, ...attendees]
    .filter(({ email }) => email !== user.email)
    .map(({ name, email }) => name || email);
  const lastDay = weekday(Date.parse(end) - 1);
  const until = lastDay !== weekday(start) && t("until", { day: lastDay });
  const where = [room?.name || room?.email, online && t("noLink")];
  const marks = [event.recurring && named("argument", "recurrence"), response && named("response", response)];
  const details = dotted(until, [...new Set(others)].join(", "), ...where, ...marks);
  const when = h("time", { datetime: start }, allDay ? t("allDay") : `${time(start)} – ${time(end)}`);
  const join =
    link?.startsWith("https://") && h("p", h("a", { href: link, target: "_blank", rel: "noreferrer" }, t("join")));
  return h(
    "li.meeting",
    when,
    h("div", h("h3", subject), h("small", details), body ? h("p.written", body) : null, join),
  );
}
