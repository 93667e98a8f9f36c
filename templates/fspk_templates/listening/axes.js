/** The axes of time and frequency, the cursor and the selected stretch. */

import { clock, ticks } from "#clock";
import { along, find, make, onChange, part } from "#dom";
import { clamp } from "#spans";

/** @import { Desk } from "#desk" */

const TICK_PIXELS = 95;
const LETTER_PIXELS = 8;
const scroll = find("scroll", HTMLInputElement);

/**
 * @param {string} text
 * @param {"left" | "bottom"} side
 * @param {number} share
 */
function tick(text, side, share) {
  const label = make("span", {}, text);
  label.style[side] = `${100 * share}%`;
  return label;
}

const drawTimes = onChange(
  /** @type {(view: Span, duration: number, width: number) => void} */
  (view, duration, width) => {
    // A label that the edge cut short would read as another time.
    const fits = (/** @type {{time: number, text: string}} */ { time, text }) =>
      (1 - along(view, time)) * width > LETTER_PIXELS * text.length;
    const marks = ticks(view, width / TICK_PIXELS).filter(fits);
    part("times").replaceChildren(
      ...marks.map(({ time, text }) => tick(text, "left", along(view, time))),
    );
    part("view").textContent = `${clock(view[0])}–${clock(view[1])}`;
    const spare = duration - (view[1] - view[0]);
    scroll.disabled = spare < 1e-6;
    scroll.valueAsNumber = scroll.disabled ? 0 : view[0] / spare;
  },
);

const drawFrequencies = onChange((/** @type {number} */ rate_hz) => {
  const top = rate_hz / 2000;
  const steps = Array.from({ length: Math.floor(top) + 1 }, (_, khz) => khz);
  part("frequencies").replaceChildren(
    ...steps.map((khz) => tick(`${khz} kHz`, "bottom", khz / top)),
  );
});

/**
 * @param {Desk} desk
 * @param {number} width
 */
export function drawAxes({ view, whole, sheet, cursor, selection, stretch }, width) {
  drawTimes(view, whole[1], width);
  drawFrequencies(sheet.sound.rate_hz);
  part("cursor").style.left = `${100 * clamp(along(view, cursor), -1, 2)}%`;
  const [left, right] = (selection ?? [0, 0]).map((time) => clamp(along(view, time), -1, 2));
  part("selection").hidden = !selection;
  part("selection").classList.toggle("stretch", Boolean(stretch));
  Object.assign(part("selection").style, {
    left: `${100 * left}%`,
    width: `${100 * (right - left)}%`,
  });
}
