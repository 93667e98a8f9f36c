/** One exhibit as the examiner has it: the view, the cursor, what is selected and what plays. */

import { History } from "#history";
import { clamp, difference, intersection } from "#spans";
import { holds, spanOf, spoken } from "#turns";

const NARROWEST_S = 0.02;

/** @typedef {"analysed" | "everything" | "left-out" | "speaker"} Mode */

export class Desk {
  #cursor = 0;
  /** @type {Span} */
  #view;
  /** @type {Span | Turn | null} */
  #selected = null;
  /** @type {Mode} */
  #mode = "analysed";
  #voice = "";
  #loop = false;
  /** Whether all of the selection plays, whatever the mode. */
  #solo = false;

  /** @param {Sheet} sheet */
  constructor(sheet) {
    this.sheet = sheet;
    this.history = new History(sheet);
    /** @type {Span} */
    this.whole = [0, sheet.sound.duration_s];
    this.#view = this.whole;
  }

  get edit() {
    return this.history.now;
  }

  get cursor() {
    return this.#cursor;
  }

  get view() {
    return this.#view;
  }

  get turn() {
    const selected = this.#selected;
    return selected && "label" in selected && this.edit.turns.includes(selected) ? selected : null;
  }

  get stretch() {
    return Array.isArray(this.#selected) ? this.#selected : null;
  }

  get selection() {
    const turn = this.turn;
    return turn ? spanOf(turn) : this.stretch;
  }

  get mode() {
    return this.#mode;
  }

  /** The speaker who is heard in the mode "speaker". */
  get voice() {
    return this.edit.speakers.includes(this.#voice) ? this.#voice : this.edit.speakers[0];
  }

  get loop() {
    return this.#loop;
  }

  /** @returns {Span[]} */
  get playlist() {
    const selection = this.selection;
    if (this.#solo && selection) return [selection];
    const heard = {
      analysed: () => this.history.analysed,
      everything: () => [this.whole],
      "left-out": () => difference([this.whole], this.history.analysed),
      speaker: () => spoken(this.edit.turns, this.voice),
    };
    return intersection(heard[this.#mode](), [this.stretch ?? this.whole]);
  }

  /** @param {Mode} mode */
  hear(mode, voice = this.#voice) {
    this.#mode = mode;
    this.#voice = voice;
    this.#solo = false;
  }

  hearSelection() {
    if (!this.selection) throw new Error("Select a turn, or drag over the waveform, first.");
    this.#solo = true;
    this.#cursor = this.selection[0];
  }

  toggleLoop() {
    this.#loop = !this.#loop;
  }

  /**
   * Follow the sound. The view turns a page, unless the examiner has moved it away.
   * @param {number} time
   */
  advance(time) {
    const shown = this.#shows(this.#cursor);
    this.#cursor = time;
    if (!this.#solo && !this.stretch) this.#selectAtCursor();
    if (shown && !this.#shows(time)) this.#scrollTo(time, 0.05);
  }

  /** The sound has run out. A selection is made ready to be heard again. */
  finish() {
    const again = this.#solo ? this.selection : this.stretch;
    this.advance(again?.[0] ?? this.playlist.at(-1)?.[1] ?? this.#cursor);
    this.#solo = false;
  }

  /** @param {number} time */
  seek(time) {
    this.#cursor = clamp(time, ...this.whole);
    this.#solo = false;
    if (this.stretch) this.#selected = null;
    this.#selectAtCursor();
    if (!this.#shows(this.#cursor)) this.#scrollTo(this.#cursor, 0.5);
  }

  /**
   * Select without moving the cursor or the view.
   * @param {Span | Turn | null} selected
   */
  select(selected) {
    this.#selected = selected;
    this.#solo &&= selected !== null;
  }

  /**
   * Select the stretch from `anchor` to `time`, and put the cursor at `time`.
   * @param {number} anchor
   * @param {number} time
   */
  sweep(anchor, time) {
    this.seek(time);
    const [start, end] = [Math.min(anchor, this.#cursor), Math.max(anchor, this.#cursor)];
    if (end - start > 1e-4) this.#selected = [start, end];
  }

  /**
   * Select, and go to its start.
   * @param {Span | Turn} selected
   */
  visit(selected) {
    const [start, end] = Array.isArray(selected) ? selected : spanOf(selected);
    this.#selected = end > start ? selected : null;
    this.#cursor = start;
    if (!this.#shows(start) || !this.#shows(end)) this.#scrollTo(start, 0.1);
  }

  /** @param {Span} view */
  show([start, end]) {
    const duration = this.whole[1];
    const width = clamp(end - start, NARROWEST_S, duration);
    const from = clamp(start, 0, duration - width);
    this.#view = [from, from + width];
  }

  /**
   * @param {number} factor Above 1, closer.
   * @param {number} [around] The time that stays in place: the cursor, if it is in view.
   */
  zoom(factor, around) {
    const [start, end] = this.#view;
    const fixed = around ?? (this.#shows(this.#cursor) ? this.#cursor : (start + end) / 2);
    const scale = Math.max(1 / factor, NARROWEST_S / (end - start));
    this.show([fixed - (fixed - start) * scale, fixed + (end - fixed) * scale]);
  }

  /** @param {number} time */
  #shows(time) {
    return this.#view[0] <= time && time <= this.#view[1];
  }

  /**
   * @param {number} time
   * @param {number} share Of the view, that lies before it.
   */
  #scrollTo(time, share) {
    const width = this.#view[1] - this.#view[0];
    this.show([time - share * width, time + (1 - share) * width]);
  }

  /** In a pause the last turn stays selected, so that its edge can be brought to the cursor. */
  #selectAtCursor() {
    const turn = this.turn;
    if (turn && holds(turn, this.#cursor)) return;
    this.#selected = this.edit.turns.find((one) => holds(one, this.#cursor)) ?? turn;
  }
}
