/** After the mouse has used a control, Space must play, and not use that control again. */

import { part } from "#dom";

const CLICKED = "a, button, summary, [type=checkbox], [type=range]";
const CHANGED = "select, [type=number]";

export function leaveControl() {
  if (!document.querySelector("dialog[open]")) part("timeline").focus({ preventScroll: true });
}

/**
 * Drop what was typed in a field of the editor and not taken.
 * @param {EventTarget | null} field
 */
export function restore(field) {
  if (field instanceof HTMLInputElement && field.matches("main [value]")) {
    field.value = field.defaultValue;
  }
}

export function startFocus() {
  let pointing = false;
  for (const kind of ["pointerdown", "keydown"]) {
    addEventListener(kind, () => (pointing = kind === "pointerdown"), true);
  }
  for (const [kind, controls] of Object.entries({ click: CLICKED, change: CHANGED })) {
    addEventListener(kind, ({ target }) => {
      if (pointing && target instanceof Element && target.closest(controls)) leaveControl();
    });
  }
  addEventListener("focusout", ({ target }) => restore(target));
  addEventListener("close", leaveControl, true);
}
