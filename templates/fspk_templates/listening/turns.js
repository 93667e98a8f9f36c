/** Changes to a list of turns. Each gives a new list, in order of time. */

import { clamp, difference, merged } from "#spans";

export const SHORTEST_S = 0.01;

/**
 * @param {{start_s: number, end_s: number}} turn
 * @returns {Span}
 */
export const spanOf = (turn) => [turn.start_s, turn.end_s];

/**
 * @param {Span} span
 * @param {string} label
 * @returns {Turn}
 */
export function turnOf(span, label) {
  const [start_s, end_s] = span.map((time) => Math.round(time * 1000) / 1000);
  if (end_s - start_s < SHORTEST_S - 1e-6) {
    throw new Error(`A turn must end at least ${SHORTEST_S} s after it starts.`);
  }
  return { start_s, end_s, label };
}

/**
 * @param {Turn} turn
 * @param {number} time
 */
export const holds = (turn, time) => turn.start_s <= time && time < turn.end_s;

/**
 * The labels, in order of first speech.
 * @param {Turn[]} turns
 */
export const speakersOf = (turns) => [...new Set(turns.map((turn) => turn.label))];

/**
 * @param {Turn[]} turns
 * @param {string} label
 */
export const spoken = (turns, label) =>
  merged(turns.filter((turn) => turn.label === label).map(spanOf));

/**
 * Where that speaker has a turn and no one else has. `alone` in edits.py decides for the case.
 * @param {Turn[]} turns
 * @param {string} label
 */
export const alone = (turns, label) =>
  difference(
    spoken(turns, label),
    merged(turns.filter((turn) => turn.label !== label).map(spanOf)),
  );

/**
 * @param {Turn[]} turns
 * @param {Turn[]} old
 * @param {Turn[]} fresh
 */
export const replaced = (turns, old, fresh) =>
  [...turns.filter((turn) => !old.includes(turn)), ...fresh].sort(
    (a, b) => a.start_s - b.start_s || a.end_s - b.end_s,
  );

/**
 * With a stretch taken out of every turn.
 * @param {Turn[]} turns
 * @param {Span} span
 */
export function cut(turns, span) {
  const touched = turns.filter((turn) => turn.start_s < span[1] && span[0] < turn.end_s);
  const rests = touched.flatMap((turn) =>
    difference([spanOf(turn)], [span])
      .filter(([start, end]) => end - start > SHORTEST_S + 0.001)
      .map((rest) => turnOf(rest, turn.label)),
  );
  return replaced(turns, touched, rests);
}

/**
 * Move a turn's start (0) or end (1). If `joined`, turns that meet it there go on meeting it.
 * @param {Turn[]} turns
 * @param {Turn} turn
 * @param {0 | 1} side
 * @param {number} time
 * @param {boolean} joined
 */
export function withEdge(turns, turn, side, time, joined) {
  const edge = spanOf(turn)[side];
  const met = turns.filter((other) => joined && spanOf(other)[1 - side] === edge);
  const [before, after] = side ? [[turn], met] : [met, [turn]];
  const earliest = Math.max(...before.map((one) => one.start_s + SHORTEST_S));
  const latest = Math.min(...after.map((one) => one.end_s - SHORTEST_S));
  const at = clamp(time, earliest, latest);
  const moved = [
    ...before.map((one) => turnOf([one.start_s, at], one.label)),
    ...after.map((one) => turnOf([at, one.end_s], one.label)),
  ];
  return {
    turns: replaced(turns, [turn, ...met], moved),
    turn: moved[side ? 0 : moved.length - 1],
  };
}
