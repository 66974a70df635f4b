// The local office's calendar, day by day.

import * as api from "../api.js";
import { nothing } from "../controls.js";
import { h } from "../dom.js";
import { dotted, time, weekday } from "../language/formats.js";
import { t } from "../language/words.js";
import { listing } from "./listing.js";

const DAYS = 60;

export const calendarPage = ({ me: { user } }) =>
  listing(t("calendar"), t("aboutCalendar", { days: DAYS, zone: user.timezone.replaceAll("_", " ") }), async () => {
    const days = [...Map.groupBy(await api.calendar(DAYS), ({ start }) => weekday(start))].map(([day, events]) => [
      h("h2.group", day),
      h(
        "ul.card.rows",
        events.map((event) => row(event, user)),
      ),
    ]);
    return days.length ? days : nothing("calendar", t("noMeetings"));
  });

function row({ subject, start, end, all_day: allDay, organizer, attendees, room, link }, user) {
  const others = [organizer, ...attendees]
    .filter(({ email }) => email !== user.email)
    .map(({ name, email }) => name || email);
  const lastDay = weekday(Date.parse(end) - 1);
  const until = lastDay !== weekday(start) && t("until", { day: lastDay });
  const details = dotted(until, [...new Set(others)].join(", "), room?.name || room?.email, link && "Teams");
  const when = h("time", { datetime: start }, allDay ? t("allDay") : `${time(start)} – ${time(end)}`);
  return h("li.meeting", when, h("div", h("h3", subject), h("small", details)));
}
