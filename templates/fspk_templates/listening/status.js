/** The line that says what was done, or why it was not. */

import { part } from "#dom";

/** @param {string} text */
export function say(text, problem = false) {
  part("status").textContent = text;
  part("status").classList.toggle("problem", problem);
}

/**
 * Run `action` now, and show the sentence that it returns or the error that it throws.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    const outcome = await action();
    if (typeof outcome === "string") say(outcome);
  } catch (error) {
    say(error instanceof Error ? error.message : String(error), true);
  }
}
