// Line icons on a 24-unit grid. They are decoration: whatever holds one also has words.

const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const PATHS = {
  bell: "M5 16a7 7 0 0 1 14 0zM3 19.5h18M12 9V6M10 5.5h4",
  calendar: "M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4",
  chart: "M4 20h16M7 16v-5M12 16V5M17 16V9",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${CIRCLE}M12 7.5V12l3 2`,
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  document: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
  down: "M7 13V4H4v9zM7 13l4 8c2 0 3-1.5 2.5-3.5L13 15h5.5c1.5 0 2.3-1.2 2-2.5L19 6c-.3-1.2-1.2-2-2.5-2H7",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  flag: "M6 21V4M6 4.5h12l-2.5 4.25L18 13H6",
  gap: `${CIRCLE}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.5v.2`,
  inferred: "M5 9.5c4-4 10 4 14 0M5 15c4-4 10 4 14 0",
  mail: "M3.5 6h17v12.5h-17zM4 7l8 6.5L20 7",
  memory: "M7 4h10v16.5l-5-4-5 4z",
  menu: "M4 7h16M4 12h16M4 17h16",
  pending: `${CIRCLE}M8.5 12.5l2.5 2.5 4.5-5.5`,
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5c1-6.5 14-6.5 15 0",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  sliders: "M4 8h8M16 8h4M4 16h4M12 16h8M14 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM10 14a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  stop: "M7.5 7.5h9v9h-9z",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
  trace: "M4 4v16M8 7h5M11 12h6M15 17h5",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  up: "M7 11v9H4v-9zM7 11l4-8c2 0 3 1.5 2.5 3.5L13 9h5.5c1.5 0 2.3 1.2 2 2.5L19 18c-.3 1.2-1.2 2-2.5 2H7",
  upload: "M12 15V4M7.5 8.5L12 4l4.5 4.5M5 20h14",
  warning: "M12 4l9 16H3zM12 10.5v4M12 17.3v.2",
};
const SVG = "http://www.w3.org/2000/svg";
const SPECIALISTS = { supervisor: "bell", documents: "document", data: "chart", actions: "mail", leave: "sun" };

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}

export const specialistIcon = (name) => icon(Object.hasOwn(SPECIALISTS, name) ? SPECIALISTS[name] : "person");
