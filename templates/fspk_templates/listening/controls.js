/** The state of the toolbars, and their fields. */

import { act, desks, playback } from "#bench";
import { clock, parseTime } from "#clock";
import { fill, find, part } from "#dom";

/** @import { Desk } from "#desk" */

const time = find("time", HTMLInputElement);

/** @param {string} command */
const button = (command) =>
  /** @type {HTMLButtonElement} */ (document.querySelector(`[data-command="${command}"]`));

/**
 * @param {HTMLElement} element
 * @param {string} text
 */
function label(element, text) {
  // Replacing a button's text between press and release would lose the click.
  if (element.textContent !== text) element.textContent = text;
}

/** @param {Desk} desk */
export function drawControls({ cursor, mode, voice, loop, history, sheet, turn, selection }) {
  if (document.activeElement === time) time.defaultValue = clock(cursor);
  else fill(time, clock(cursor));
  label(button("play"), playback ? "Pause" : "Play");
  for (const name of ["analysed", "left-out", "everything", "speaker"]) {
    button(name).ariaPressed = String(name === mode);
  }
  label(button("speaker"), mode === "speaker" ? `Only ${voice}` : "One speaker");
  label(
    button("switch"),
    sheet.role === "evidence" ? "To the known voice" : "To the questioned voice",
  );
  button("loop").ariaPressed = String(loop);
  button("undo").disabled = !history.canUndo;
  button("redo").disabled = !history.canRedo;
  button("split").disabled = button("merge").disabled = !turn;
  button("delete").disabled = button("fit").disabled = button("selection").disabled = !selection;
  const unsaved = [...desks.values()].filter((desk) => desk.history.unsaved);
  label(part("unsaved"), unsaved.length ? "Unsaved edits" : "");
}

export function startControls() {
  time.onchange = () => act((desk) => desk.seek(parseTime(time.value)));
  for (const id of ["gain", "band"]) part(id).onchange = () => act(() => {});
}
