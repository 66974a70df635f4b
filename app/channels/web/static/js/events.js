// The one message between parts of the page: something was asked or decided, so lists and counts may be out of date.

const events = new EventTarget();

export const changed = () => events.dispatchEvent(new Event("changed"));
export const onChanged = (listener, signal) => events.addEventListener("changed", listener, { signal });
