// What this installation's team file and settings mean for the page.

import { NAMES } from "./language/names.js";

export const team = { groups: [], sharesGaps: false };

export function useTeam({ groups, shares_gaps: sharesGaps }) {
  for (const [key, { en, es }] of Object.entries(groups)) NAMES.group[key] = [en, es];
  Object.assign(team, { groups: Object.keys(groups), sharesGaps });
}
