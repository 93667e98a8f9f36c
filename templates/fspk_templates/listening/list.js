/** The turns as a list, and the fields of the selected one. */

import { speakerColour } from "#bars";
import { act, play, stop } from "#bench";
import { clock, parseTime } from "#clock";
import { fill, find, make, onChange, part } from "#dom";
import { assign, moveEdge } from "#editing";

/** @import { Desk } from "#desk" */

const list = part("turns");
const speaker = find("turn-speaker", HTMLSelectElement);
const edges = [find("turn-start", HTMLInputElement), find("turn-end", HTMLInputElement)];
/** @type {Map<Turn, HTMLElement>} */
let rows = new Map();
let made = 0;

/** @param {Turn} turn */
function rowOf(turn) {
  const { start_s, end_s, label } = turn;
  const cells = [clock(start_s), clock(end_s), `${(end_s - start_s).toFixed(2)} s`];
  const row = make("div", { role: "option", id: `turn-${made++}` }, make("bdi", {}, label));
  row.append(...cells.map((text) => make("span", {}, text)));
  row.onclick = () =>
    act((desk) => {
      desk.visit(turn);
      desk.hearSelection();
      play(desk);
    });
  return row;
}

// Only the rows of changed turns are touched: three hours hold thousands.
const drawRows = onChange(
  /** @type {(turns: Turn[], speakers: string[]) => void} */
  (turns, speakers) => {
    const old = rows;
    rows = new Map(turns.map((turn) => [turn, old.get(turn) ?? rowOf(turn)]));
    for (const [turn, row] of old) if (!rows.has(turn)) row.remove();
    let next = list.firstElementChild;
    for (const [turn, row] of rows) {
      row.style.setProperty("--colour", speakerColour(speakers.indexOf(turn.label)));
      if (row === next) next = row.nextElementSibling;
      else list.insertBefore(row, next);
    }
    part("turn-count").textContent = String(turns.length);
    speaker.replaceChildren(...speakers.map((label) => make("option", {}, label)));
  },
);

const drawSelected = onChange(
  /** @type {(edit: Edit, turn: Turn | null, stretch: Span | null) => void} */
  ({ speakers }, turn, stretch) => {
    list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const row = turn && rows.get(turn);
    list.setAttribute("aria-activedescendant", row?.id ?? "");
    if (row) {
      row.ariaSelected = "true";
      // The list scrolls, and the page does not.
      const lowest = row.offsetTop + 2 * row.offsetHeight - list.clientHeight;
      list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop - row.offsetHeight);
    }
    const span = turn ? [turn.start_s, turn.end_s] : stretch;
    edges.forEach((field, side) => {
      fill(field, span ? clock(span[side]) : "");
      field.disabled = !turn;
    });
    speaker.selectedIndex = turn ? speakers.indexOf(turn.label) : -1;
    speaker.disabled = !span;
  },
);

/** @param {Desk} desk */
export function drawList({ edit, turn, stretch }) {
  drawRows(edit.turns, edit.speakers);
  drawSelected(edit, turn, stretch);
}

export function startList() {
  speaker.onchange = () => act((desk) => assign(desk, speaker.selectedIndex));
  edges.forEach((field, side) => {
    field.onchange = () =>
      act((desk) => moveEdge(desk, side ? 1 : 0, parseTime(field.value), false));
  });
  // While sound plays the selection follows it, and a field would change another turn.
  for (const field of [speaker, ...edges]) field.onfocus = () => act(stop);
}
