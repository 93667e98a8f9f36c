/** Keys and buttons run commands. A key that names none is the browser's. */

import { act } from "#bench";
import { COMMANDS } from "#commands";
import { make, part } from "#dom";
import { leaveControl, restore } from "#focus";

/** @type {Record<string, string>} */
const SHOWN = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const TYPING = "textarea, select, input:not([type=checkbox], [type=range])";
/** The keys that a control with the focus keeps for itself. */
const KEPT = Object.entries({
  "button, summary, [type=checkbox]": /Space|Enter/,
  "[type=range]": /Arrow|Home|End/,
  a: /Enter/,
});

/** @param {string} key */
const shown = (key) => key.replace(/Arrow\w+|Escape/, (name) => SHOWN[name]);

/** @param {KeyboardEvent} event */
function nameOf(event) {
  const { code, shiftKey, ctrlKey, metaKey, altKey } = event;
  // On a keyboard without Latin letters, a key counts by its place.
  const key = /^[^\p{Script=Latin}\P{L}]$/u.test(event.key) ? code.replace("Key", "") : event.key;
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  // Many layouts need Shift or AltGr to type a digit or a bracket at all.
  const sign = key.length === 1 && !/[a-z ]/i.test(key);
  if (sign && event.getModifierState("AltGraph")) return name;
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !sign && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { target } = event;
  if (!(target instanceof HTMLElement) || document.querySelector("dialog[open]")) return;
  const name = nameOf(event);
  if (target.matches(TYPING)) {
    if (name === "Escape") restore(target);
    if (name === "Escape" || (name === "Enter" && target.matches("input"))) leaveControl();
    return;
  }
  if (KEPT.some(([control, keys]) => target.matches(control) && keys.test(name))) return;
  const command = Object.values(COMMANDS).find(({ keys }) => keys.includes(name));
  if (!command) return;
  event.preventDefault();
  act((desk) => command.run(desk, command.keys.indexOf(name)));
}

export function startKeys() {
  document.addEventListener("keydown", press);
  for (const button of document.querySelectorAll("button")) {
    const command = COMMANDS[button.dataset.command ?? ""];
    if (!command) continue;
    button.title = `${command.words} (${shown(command.keys[0])})`;
    button.onclick = () => act((desk) => command.run(desk, 0));
  }
  const rows = Object.values(COMMANDS).map(({ keys, words }) => {
    const names = keys.length > 2 ? [`${keys[0]} to ${keys.at(-1)}`] : keys;
    const caps = names.map((key) => make("kbd", {}, shown(key)));
    return make("div", {}, make("dt", {}, ...caps), make("dd", {}, words));
  });
  part("key-list").append(...rows);
}
