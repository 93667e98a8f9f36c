/** The index of exhibits, and going from one to another. */

import { desks, open } from "#bench";
import { amount } from "#clock";
import { find, onChange, part } from "#dom";
import { total } from "#spans";
import { attempt } from "#status";

/** @import { Desk } from "#desk" */

const rows = [...part("index").querySelectorAll("li")];
const links = [...part("index").querySelectorAll("a")];

/** @param {string} id */
export const keyOf = (id) => links.find((link) => link.hash === `#${id}`)?.dataset.key;

/** @param {Desk} desk */
const linkOf = ({ sheet }) => links.find((link) => link.dataset.key === sheet.sound.key);

function openNamed() {
  const key = keyOf(location.hash.slice(1)) ?? links[0].dataset.key;
  if (key) attempt(() => open(key));
}

/** @param {HTMLAnchorElement | undefined} link */
function go(link) {
  if (link) location.replace(link.hash);
}

/**
 * The next or the previous exhibit among those that the filter leaves.
 * @param {Desk} desk
 * @param {1 | -1} step
 */
export function neighbour(desk, step) {
  const own = linkOf(desk);
  const shown = links.filter((link) => link === own || !link.parentElement?.hidden);
  go(own && shown[shown.indexOf(own) + step]);
}

/**
 * From a questioned recording to the known one last heard, and back.
 * @param {Desk} desk
 */
export function otherVoice({ sheet: { role } }) {
  const last = [...desks.values()].findLast((desk) => desk.sheet.role !== role);
  const link = last ? linkOf(last) : links.find((one) => one.dataset.role !== role);
  if (!link) throw new Error("This page does not hold both questioned and known recordings.");
  go(link);
}

const drawCurrent = onChange((/** @type {Desk} */ desk) => {
  part("index").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const link = linkOf(desk);
  link?.setAttribute("aria-current", "page");
  link?.scrollIntoView({ block: "nearest" });
});

const drawEdits = onChange(
  /** @type {(edit: Edit, unsaved: number) => void} */
  () => {
    for (const desk of desks.values()) {
      const { edited, unsaved, analysed } = desk.history;
      const [speech, state] = linkOf(desk)?.querySelectorAll("output") ?? [];
      speech.value = amount(total(analysed));
      state.value = unsaved ? "unsaved" : edited ? "saved, to apply" : "";
    }
  },
);

/** @param {Desk} desk */
export function drawIndex(desk) {
  drawCurrent(desk);
  drawEdits(desk.edit, [...desks.values()].filter(({ history }) => history.unsaved).length);
}

export function startIndex() {
  const filter = find("filter", HTMLInputElement);
  filter.oninput = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
    }
  };
  addEventListener("hashchange", openNamed);
  openNamed();
}
