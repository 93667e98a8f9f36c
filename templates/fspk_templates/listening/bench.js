/** The open exhibits, the one in front, and its playback. Every action goes through `act`. */

import { readBlock } from "#blocks";
import { Desk } from "#desk";
import { find } from "#dom";
import { Playback } from "#player";
import { equal } from "#spans";
import { attempt, say } from "#status";

const FRAME_MS = 33;

/** @type {Map<string, Desk>} In order of last use. */
export const desks = new Map();
/** Sends "change" whenever there may be something new to draw. */
export const changes = new EventTarget();
/** @type {Desk | undefined} */
export let front;
/** @type {Playback | undefined} */
export let playback;
let wanted = "";

const gain = () => 10 ** (Number(find("gain", HTMLSelectElement).value) / 20);
const changed = () => changes.dispatchEvent(new Event("change"));

/**
 * Do something to the exhibit in front, then let the sound and the page follow.
 * @param {(desk: Desk) => unknown} action
 */
export function act(action) {
  const desk = front;
  if (!desk) return;
  const [before, { cursor }] = [playback, desk];
  say("");
  attempt(() => action(desk));
  if (playback && playback === before) {
    const same = equal(playback.spans, desk.playlist) && playback.loop === desk.loop;
    if (!same || playback.gain !== gain() || cursor !== desk.cursor) attempt(() => play(desk));
  }
  changed();
}

export function stop() {
  playback?.stop();
  playback = undefined;
}

/** @param {Desk} desk */
export function play(desk) {
  stop();
  const { sheet, playlist, cursor, loop } = desk;
  if (!playlist.length) throw new Error("There is nothing of that kind to play here.");
  const own = new Playback(sheet.sound, playlist, cursor, loop, gain());
  playback = own;
  const follow = () => {
    if (playback !== own) return;
    desk.advance(own.position);
    changed();
    setTimeout(follow, FRAME_MS);
  };
  setTimeout(follow, FRAME_MS);
  attempt(async () => {
    try {
      await own.done;
      if (playback === own) desk.finish();
    } finally {
      if (playback === own) stop();
      changed();
    }
  });
}

/** @param {string} key The name of the exhibit's sheet among the page's blocks. */
export async function deskOf(key) {
  if (!desks.has(key)) {
    const sheet = JSON.parse(new TextDecoder().decode(await readBlock(key)));
    if (!desks.has(key)) desks.set(key, new Desk(sheet));
  }
  return /** @type {Desk} */ (desks.get(key));
}

/**
 * Bring an exhibit to the front, where it was left. If one was playing, this one plays.
 * @param {string} key
 */
export async function open(key) {
  wanted = key;
  const desk = await deskOf(key);
  if (wanted !== key) return;
  desks.delete(key);
  desks.set(key, desk);
  front = desk;
  say("");
  if (playback) attempt(() => play(desk));
  changed();
}
