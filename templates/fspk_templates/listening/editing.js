/** What the examiner does to turns and speakers. Each returns a sentence on what was done. */

import { clock } from "#clock";
import { clamp, total } from "#spans";
import { cut, holds, replaced, speakersOf, spoken, turnOf, withEdge } from "#turns";

/** @import { Desk } from "#desk" */

const MOST_SPEAKERS = 20;

/** @param {Turn} turn */
export const inWords = (turn) => `${turn.label}, ${clock(turn.start_s)}–${clock(turn.end_s)}`;

/** @param {Desk} desk */
function selected({ turn }) {
  if (!turn) throw new Error("Select a turn first.");
  return turn;
}

/**
 * Put `fresh` in the place of `old`, and select the last of them.
 * @param {Desk} desk
 * @param {Turn[]} old
 * @param {Turn[]} fresh
 */
function put(desk, old, fresh, turns = desk.edit.turns) {
  desk.history.change({ turns: replaced(turns, old, fresh) });
  desk.select(fresh.at(-1) ?? null);
  return `Now ${fresh.map(inWords).join(" and ")}.`;
}

/** @param {Desk} desk */
export function split(desk) {
  const { cursor } = desk;
  const turn = selected(desk);
  if (!holds(turn, cursor) || cursor === turn.start_s) {
    throw new Error("Put the cursor inside the turn, where it is to be split.");
  }
  const { start_s, end_s, label } = turn;
  return put(desk, [turn], [turnOf([start_s, cursor], label), turnOf([cursor, end_s], label)]);
}

/** @param {Desk} desk */
export function merge(desk) {
  const turn = selected(desk);
  const next = desk.edit.turns[desk.edit.turns.indexOf(turn) + 1];
  if (!next) throw new Error("No turn follows this one.");
  const end = Math.max(turn.end_s, next.end_s);
  return put(desk, [turn, next], [turnOf([turn.start_s, end], turn.label)]);
}

/** @param {Desk} desk */
export function remove(desk) {
  const { stretch, edit, history } = desk;
  if (stretch) {
    history.change({ turns: cut(edit.turns, stretch) });
    return `${clock(stretch[0])}–${clock(stretch[1])} is now no one's.`;
  }
  const turn = selected(desk);
  history.change({ turns: replaced(edit.turns, [turn], []) });
  return `Deleted ${inWords(turn)}.`;
}

/**
 * Give the selected turn or stretch to a speaker.
 * @param {Desk} desk
 * @param {number} index
 */
export function assign(desk, index) {
  const { stretch, edit } = desk;
  const label = edit.speakers[index];
  if (!label) throw new Error(`There is no speaker ${index + 1}. Raise the number of speakers.`);
  if (stretch) return put(desk, [], [turnOf(stretch, label)], cut(edit.turns, stretch));
  const turn = selected(desk);
  return put(desk, [turn], [{ ...turn, label }]);
}

/**
 * @param {Desk} desk
 * @param {0 | 1} side
 * @param {number} time
 */
export function moveEdge(desk, side, time, joined = true) {
  const at = clamp(time, ...desk.whole);
  const { turns, turn } = withEdge(desk.edit.turns, selected(desk), side, at, joined);
  desk.history.change({ turns });
  desk.select(turn);
  return `Now ${inWords(turn)}.`;
}

/**
 * The turn that many seconds later, as far as the recording allows.
 * @param {Turn} turn
 * @param {number} seconds
 * @param {number} duration
 */
export function shifted({ start_s, end_s, label }, seconds, duration) {
  const by = clamp(seconds, -start_s, duration - end_s);
  return turnOf([start_s + by, end_s + by], label);
}

/**
 * @param {Desk} desk
 * @param {number} seconds
 */
export function nudge(desk, seconds) {
  const turn = selected(desk);
  return put(desk, [turn], [shifted(turn, seconds, desk.whole[1])]);
}

/**
 * Another speaker's name makes the two one.
 * @param {Desk} desk
 * @param {string} old
 * @param {string} text
 */
export function rename({ edit, history }, old, text) {
  const label = text.replace(/[\s\p{Cc}\p{Cs}\p{Bidi_C}]+/gu, " ").trim();
  if (!label) throw new Error("A speaker needs a name.");
  const renamed = (/** @type {string} */ name) => (name === old ? label : name);
  history.change({
    turns: edit.turns.map((turn) => (turn.label === old ? { ...turn, label } : turn)),
    speakers: [...new Set(edit.speakers.map(renamed))],
    speaker: renamed(edit.speaker),
  });
  const joined = history.now.speakers.length < edit.speakers.length;
  return joined ? `${old} and ${label} are now one speaker.` : `${old} is now ${label}.`;
}

/**
 * Untouched proposals give way to those for that many speakers. The examiner's own turns stay.
 * @param {Desk} desk
 * @param {number} count
 */
export function setSpeakers({ edit, history, sheet }, count) {
  if (!Number.isInteger(count) || count < 1 || count > MOST_SPEAKERS) {
    throw new Error(`The number of speakers must lie between 1 and ${MOST_SPEAKERS}.`);
  }
  const untouched = edit.turns === sheet.turns || sheet.proposals.includes(edit.turns);
  const proposal = sheet.proposals.find((turns) => speakersOf(turns).length === count);
  // Labels mean other people in another proposal, so no choice of speaker outlives it.
  /** @type {Partial<Edit>} */
  const unchosen = { analyse: sheet.ranges.length ? "ranges" : "whole", speaker: "" };
  if (untouched && proposal) {
    history.change({ turns: proposal, speakers: speakersOf(proposal), ...unchosen });
    return `These are the turns proposed for ${count}. Listen, and say whose speech to analyse.`;
  }
  const talk = (/** @type {string} */ label) =>
    label === edit.speaker ? Infinity : total(spoken(edit.turns, label));
  const gone = edit.speakers.toSorted((a, b) => talk(b) - talk(a)).slice(count);
  const speakers = edit.speakers.filter((label) => !gone.includes(label));
  for (let number = 1; speakers.length < count; number++) {
    if (!speakers.includes(`S${number}`)) speakers.push(`S${number}`);
  }
  const kept = edit.turns.filter((turn) => !gone.includes(turn.label));
  const lost = edit.turns.length - kept.length;
  history.change({ speakers, turns: lost ? kept : edit.turns });
  if (!gone.length) return "To give a speaker a turn, select it and press the speaker's number.";
  return `Removed ${gone.join(", ")}, who spoke least. Turns deleted with them: ${lost}.`;
}
