// The form for a proposal's editable arguments. Each control follows from the value that it holds.

import { field, form } from "../controls.js";
import { h } from "../dom.js";
import { wallClock } from "../language/formats.js";
import { named, t } from "../language/words.js";
import { team } from "../team.js";
import { entries, peoplePicker, roomPicker } from "./picker.js";
import { seriesInput } from "./series.js";

const DAY = /^\d{4}-\d\d-\d\d$/;
const MOMENT = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/;
const LINE_LENGTH = 120;
const PROSE = ["body", "note", "comment", "message", "text"];
const PEOPLE = ["to", "cc", "bcc", "attendees"];

/** `save` is given only what was changed. */
export function editor(proposal, save, cancel) {
  const inputs = proposal.editable.map((name) => ({ name, ...input(name, proposal) }));
  const current = ({ control, state }) => state?.() ?? shown(control);
  const before = inputs.map(current);
  function submit() {
    const changed = inputs.filter((one, index) => current(one) !== before[index]);
    if (!changed.length) return cancel();
    return save(Object.fromEntries(changed.map(({ name, control, read }) => [name, read(shown(control))])));
  }
  const controls = Object.fromEntries(inputs.map(({ name, control }) => [name, control]));
  keepLength(controls.start, controls.end);
  keepLength(controls.first_day, controls.last_day);
  const fields = inputs.map(({ name, control, hint, extra }) => [field(named("argument", name), control, hint), extra]);
  return form({ label: t("saveChanges"), submit, cancel }, fields);
}

/** Moving `start` takes `end` along, so that the length stays. */
function keepLength(start, end) {
  if (!start?.type.startsWith("date") || start.type !== end?.type) return;
  let length = end.valueAsNumber - start.valueAsNumber;
  end.addEventListener("input", () => (length = end.valueAsNumber - start.valueAsNumber));
  start.addEventListener("input", () => {
    if (start.value && length >= 0) end.valueAsNumber = start.valueAsNumber + length;
  });
}

const shown = (control) => (control.type === "checkbox" ? control.checked : control.value);
const same = (value) => value;
const orNull = (text) => text.trim() || null;
const box = (type, value, attributes) => h("input", { type, value, autocomplete: "off", ...attributes });

function input(name, { tool, arguments: values }) {
  const value = values[name] ?? null;
  if (tool === "request_leave" && name === "half") return choice(["", "morning", "afternoon"], value ?? "");
  if (tool === "respond_event" && name === "response") return choice(["accept", "tentative", "decline"], value);
  if (tool === "create_event" && name === "recurrence") return seriesInput(value);
  if (tool === "ask_person" && name === "group") return choice(team.groups, value, "group");
  if (PEOPLE.includes(name) && "names" in values) return peoplePicker(value);
  if (name === "room" && "names" in values) return roomPicker(value);
  if (typeof value === "boolean") return { control: box("checkbox", null, { checked: value }), read: same };
  if (typeof value === "number")
    return { control: box("number", value, { step: "any", required: true }), read: Number };
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return list(value);
  if (value === null) return { control: box("text", value), read: orNull };
  if (typeof value === "object") return { control: h("textarea", JSON.stringify(value, null, 2)), read: json };
  return text(name, value, values.timezone);
}

function text(name, value, zone) {
  if (PROSE.includes(name) || value.includes("\n") || value.length > LINE_LENGTH) {
    return { control: h("textarea", value), read: same };
  }
  if (name !== "subject" && DAY.test(value)) return { control: box("date", value, { required: true }), read: same };
  if (zone && MOMENT.test(value)) {
    // Sent with no offset: the server places it in the meeting's zone, and knows when the clocks change.
    const control = box("datetime-local", wallClock(value, zone), { required: true });
    return { control, read: (local) => `${local}:00`, hint: zone.replaceAll("_", " ") };
  }
  return { control: box("text", value), read: same };
}

function choice(options, value, kind = "choice") {
  const items = options.map((option) =>
    h("option", { value: option, selected: option === value }, named(kind, option)),
  );
  return { control: h("select", items), read: orNull };
}

function list(items) {
  return { control: box("text", items.join(", "), { autocapitalize: "off", placeholder: t("commas") }), read: entries };
}

function json(typed) {
  try {
    return JSON.parse(typed);
  } catch {
    throw new Error(t("notJson"));
  }
}
