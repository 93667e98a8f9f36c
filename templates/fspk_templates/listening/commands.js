/** Every command, with its keys. The buttons and the list of keys are made from this table. */

import { play, playback, stop } from "#bench";
import { find } from "#dom";
import { assign, inWords, merge, moveEdge, nudge, remove, split } from "#editing";
import { neighbour, otherVoice } from "#exhibits";
import { askToSave } from "#saving";

/** @import { Desk, Mode } from "#desk" */
/**
 * @typedef {object} Command
 * @property {string[]} keys
 * @property {string} words
 * @property {(desk: Desk, index: number) => unknown} run `index` says which of the keys it was.
 */

const STEP = 0.05;
const NUDGE_S = 0.02;

/** @param {Desk} desk */
const step_s = ({ view }) => STEP * (view[1] - view[0]);

/** @param {Mode} mode */
const hear = (mode) => (/** @type {Desk} */ desk) => {
  desk.hear(mode);
  play(desk);
};

/** @param {Desk} desk */
function hearSpeaker(desk) {
  const { speakers } = desk.edit;
  const next = speakers[(speakers.indexOf(desk.voice) + 1) % speakers.length];
  const first = desk.turn?.label ?? (desk.edit.speaker || desk.voice);
  desk.hear("speaker", desk.mode === "speaker" ? next : first);
  play(desk);
}

/**
 * @param {Desk} desk
 * @param {number} forward
 */
function stepTurn(desk, forward) {
  const { edit, turn, cursor } = desk;
  const nearest = forward
    ? edit.turns.find((one) => one.start_s >= cursor)
    : edit.turns.findLast((one) => one.start_s < cursor);
  const next = turn ? edit.turns[edit.turns.indexOf(turn) + (forward ? 1 : -1)] : nearest;
  if (next) desk.visit(next);
  return next && inWords(next);
}

/**
 * @param {Desk} desk
 * @param {number} forward
 */
function extend(desk, forward) {
  const { stretch, cursor } = desk;
  const anchor = stretch ? stretch[cursor === stretch[0] ? 1 : 0] : cursor;
  desk.sweep(anchor, cursor + (forward ? 1 : -1) * step_s(desk));
}

/** @param {Desk} desk */
function zoomToSelection(desk) {
  if (!desk.selection) throw new Error("Select a turn, or drag over the waveform, first.");
  const [start, end] = desk.selection;
  desk.show([start - STEP * (end - start), end + STEP * (end - start)]);
}

/** @type {Record<string, Command>} */
export const COMMANDS = {
  play: {
    keys: ["Space"],
    words: "Play or pause",
    run: (desk) => (playback ? stop() : play(desk)),
  },
  selection: {
    keys: ["Enter"],
    words: "Play all of the selected turn or stretch",
    run(desk) {
      desk.hearSelection();
      play(desk);
    },
  },
  stop: {
    keys: ["Escape"],
    words: "Stop, and select nothing",
    run(desk) {
      stop();
      desk.select(null);
    },
  },
  analysed: { keys: ["A"], words: "Play only what is analysed", run: hear("analysed") },
  "left-out": { keys: ["O"], words: "Play only what is left out", run: hear("left-out") },
  everything: { keys: ["E"], words: "Play everything", run: hear("everything") },
  speaker: { keys: ["V"], words: "Play one speaker; again for the next", run: hearSpeaker },
  loop: { keys: ["L"], words: "Loop", run: (desk) => desk.toggleLoop() },
  switch: { keys: ["X"], words: "Switch between questioned and known", run: otherVoice },
  exhibit: {
    keys: ["P", "N"],
    words: "Previous, next exhibit",
    run: (desk, forward) => neighbour(desk, forward ? 1 : -1),
  },
  seek: {
    keys: ["ArrowLeft", "ArrowRight"],
    words: "Move the cursor",
    run: (desk, forward) => desk.seek(desk.cursor + (forward ? 1 : -1) * step_s(desk)),
  },
  extend: { keys: ["Shift+ArrowLeft", "Shift+ArrowRight"], words: "Select a stretch", run: extend },
  ends: {
    keys: ["Home", "End"],
    words: "Go to the start, the end",
    run: (desk, side) => desk.seek(desk.whole[side]),
  },
  time: { keys: ["G"], words: "Go to a time", run: () => find("time", HTMLInputElement).select() },
  turn: { keys: ["ArrowUp", "ArrowDown"], words: "Previous, next turn", run: stepTurn },
  in: { keys: ["+", "="], words: "Zoom in", run: (desk) => desk.zoom(2) },
  out: { keys: ["-"], words: "Zoom out", run: (desk) => desk.zoom(0.5) },
  fit: { keys: ["Z"], words: "Zoom to the selection", run: zoomToSelection },
  whole: { keys: ["0"], words: "Show the whole recording", run: (desk) => desk.show(desk.whole) },
  assign: { keys: [..."123456789"], words: "Give the turn or stretch to a speaker", run: assign },
  split: { keys: ["S"], words: "Split the turn at the cursor", run: split },
  merge: { keys: ["M"], words: "Merge the next turn into this one", run: merge },
  delete: {
    keys: ["Delete", "Backspace"],
    words: "Delete the turn, or clear the stretch",
    run: remove,
  },
  edge: {
    keys: ["[", "]"],
    words: "Bring the turn's start, end to the cursor",
    run: (desk, side) => moveEdge(desk, side ? 1 : 0, desk.cursor),
  },
  nudge: {
    keys: [",", "."],
    words: "Move the turn 20 ms earlier, later",
    run: (desk, later) => nudge(desk, later ? NUDGE_S : -NUDGE_S),
  },
  undo: { keys: ["Ctrl+Z"], words: "Undo", run: (desk) => desk.history.undo() },
  redo: { keys: ["Ctrl+Shift+Z", "Ctrl+Y"], words: "Redo", run: (desk) => desk.history.redo() },
  save: { keys: ["W"], words: "Save the edits", run: askToSave },
  keys: {
    keys: ["?"],
    words: "Show the keys",
    run: () => find("keys", HTMLDialogElement).showModal(),
  },
};
