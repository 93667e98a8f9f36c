/** The mouse on the timeline: seeking, selecting, zooming, and dragging turns. */

import { act, front, play } from "#bench";
import { clock } from "#clock";
import { find, part } from "#dom";
import { inWords, shifted } from "#editing";
import { clamp } from "#spans";
import { holds, replaced, SHORTEST_S, spanOf, turnOf, withEdge } from "#turns";

/** @import { Desk } from "#desk" */
/** @typedef {(time: number, event: PointerEvent) => unknown} Drag */

const GRIP_PIXELS = 5;
const DRAG_PIXELS = 3;
const tracks = part("tracks");
const lanes = part("lanes");

/**
 * @param {Desk} desk
 * @param {MouseEvent} event
 */
function timeAt({ view: [start, end] }, { clientX }) {
  const { left, width } = tracks.getBoundingClientRect();
  return clamp(start + ((clientX - left) / width) * (end - start), start, end);
}

/** @param {Desk} desk */
const pixel_s = ({ view }) => (view[1] - view[0]) / tracks.clientWidth;

/**
 * @param {Desk} desk
 * @param {MouseEvent} event
 */
function labelAt({ edit: { speakers } }, { clientY }) {
  const { top, height } = lanes.getBoundingClientRect();
  const row = Math.floor(((clientY - top) / height) * speakers.length);
  return speakers[clamp(row, 0, speakers.length - 1)];
}

/**
 * The turn under the pointer, however thin, and its edge if that is within reach.
 * @param {Desk} desk
 * @param {MouseEvent} event
 */
function turnAt(desk, event) {
  const [time, label, grip] = [
    timeAt(desk, event),
    labelAt(desk, event),
    GRIP_PIXELS * pixel_s(desk),
  ];
  const gaps = (/** @type {Turn} */ turn) => spanOf(turn).map((edge) => Math.abs(edge - time));
  const distance = (/** @type {Turn} */ turn) => (holds(turn, time) ? 0 : Math.min(...gaps(turn)));
  const [turn] = desk.edit.turns
    .filter((one) => one.label === label && distance(one) <= grip)
    .sort((a, b) => distance(a) - distance(b));
  if (!turn) return undefined;
  const [toStart, toEnd] = gaps(turn);
  const gripped = Math.min(toStart, toEnd) <= grip && turn.end_s - turn.start_s > 3 * grip;
  /** @type {0 | 1 | undefined} */
  const side = gripped ? (toStart < toEnd ? 0 : 1) : undefined;
  return { turn, side };
}

/**
 * A press on the lanes. Dragging moves an edge or a turn, or draws a new turn.
 * @param {Desk} desk
 * @param {PointerEvent} press
 * @returns {Drag}
 */
function pressLanes(desk, press) {
  const [from, hit, { turns }] = [timeAt(desk, press), turnAt(desk, press), desk.edit];
  if (hit?.side === undefined) desk.seek(from);
  if (hit) desk.select(hit.turn);
  /** @type {(time: number, event: PointerEvent) => {turns: Turn[], turn: Turn}} */
  const dragged = (time, event) => {
    if (hit?.side !== undefined) return withEdge(turns, hit.turn, hit.side, time, !event.shiftKey);
    const start = Math.min(from, time, desk.whole[1] - 2 * SHORTEST_S);
    const end = Math.max(from, time, start + 2 * SHORTEST_S);
    // A turn that is taken to another lane keeps its times.
    const label = labelAt(desk, event);
    const turn = hit
      ? { ...shifted(hit.turn, label === hit.turn.label ? time - from : 0, desk.whole[1]), label }
      : turnOf([start, end], labelAt(desk, press));
    return { turns: replaced(turns, hit ? [hit.turn] : [], [turn]), turn };
  };
  return (time, event) => {
    const now = dragged(time, event);
    desk.history.change({ turns: now.turns }, desk.edit.turns !== turns);
    desk.select(now.turn);
    return `Now ${inWords(now.turn)}.`;
  };
}

/**
 * A press on the waveform or spectrogram. Dragging selects a stretch.
 * @param {Desk} desk
 * @param {PointerEvent} press
 * @returns {Drag}
 */
function pressSignal(desk, press) {
  const anchor = press.shiftKey ? desk.cursor : timeAt(desk, press);
  desk.sweep(anchor, timeAt(desk, press));
  return (time) => desk.sweep(anchor, time);
}

/**
 * @param {Desk} desk
 * @param {PointerEvent} event
 */
function hover(desk, event) {
  const hit = event.target === lanes ? turnAt(desk, event) : undefined;
  tracks.style.cursor = hit ? (hit.side === undefined ? "grab" : "ew-resize") : "";
  const { bottom, height } = part("spectrogram").getBoundingClientRect();
  const share = (bottom - event.clientY) / height;
  const hertz = Math.round((share * desk.sheet.sound.rate_hz) / 20) * 10;
  part("pointer").textContent =
    clock(timeAt(desk, event)) + (share >= 0 && share <= 1 ? `, ${hertz} Hz` : "");
}

/**
 * @param {Desk} desk
 * @param {WheelEvent} event
 */
function wheel(desk, event) {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
    const by = (across || down) * pixel_s(desk);
    desk.show([desk.view[0] + by, desk.view[1] + by]);
  } else {
    desk.zoom(2 ** (-down / 200), timeAt(desk, event));
  }
}

export function startPointer() {
  /** @type {{desk: Desk, press: PointerEvent, drag: Drag, begun: boolean} | undefined} */
  let held;
  tracks.onpointerdown = (press) => {
    if (press.button !== 0) return;
    tracks.setPointerCapture(press.pointerId);
    act((desk) => {
      const drag = (press.target === lanes ? pressLanes : pressSignal)(desk, press);
      held = { desk, press, drag, begun: false };
    });
  };
  tracks.onpointermove = (event) => {
    if (!front) return;
    hover(front, event);
    if (held?.desk !== front) return;
    const { press, drag } = held;
    held.begun ||= Math.hypot(event.x - press.x, event.y - press.y) > DRAG_PIXELS;
    if (held.begun) act((desk) => drag(timeAt(desk, event), event));
  };
  tracks.onlostpointercapture = () => {
    held = undefined;
  };
  tracks.onpointerleave = () => part("pointer").replaceChildren();
  tracks.ondblclick = (event) =>
    act((desk) => {
      if (event.y >= lanes.getBoundingClientRect().top && turnAt(desk, event)) desk.hearSelection();
      play(desk);
    });
  tracks.onwheel = (event) => {
    if (event.ctrlKey) return;
    event.preventDefault();
    act((desk) => wheel(desk, event));
  };
  const scroll = find("scroll", HTMLInputElement);
  scroll.oninput = () =>
    act((desk) => {
      const width = desk.view[1] - desk.view[0];
      const start = scroll.valueAsNumber * (desk.whole[1] - width);
      desk.show([start, start + width]);
    });
}
