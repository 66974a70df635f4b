// What this browser remembers. Where storage is blocked, a choice lasts until the page is closed.

const chosen = new Map();

export function preference(name) {
  try {
    return chosen.get(name) ?? localStorage.getItem(`conserje.${name}`);
  } catch {
    return null;
  }
}

export function prefer(name, value) {
  chosen.set(name, value);
  try {
    localStorage.setItem(`conserje.${name}`, value);
  } catch {
    // Kept in `chosen`.
  }
}
