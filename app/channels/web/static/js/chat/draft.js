// A question that has been typed and not yet sent. It lasts as long as the tab, through a reload or a sign-in.

export function draft(name) {
  const guarded = (work) => {
    try {
      return work();
    } catch {
      return null; // Storage is blocked or full. The text is still in the box.
    }
  };
  return {
    read: () => guarded(() => sessionStorage.getItem(name())) ?? "",
    write: (text) => guarded(() => (text ? sessionStorage.setItem(name(), text) : sessionStorage.removeItem(name()))),
  };
}
