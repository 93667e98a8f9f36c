/** An exhibit's edits, with undo, and the speech that they select. */

import { equal, intersection } from "#spans";
import { alone, speakersOf } from "#turns";

export class History {
  /** @type {Edit[]} */
  #past = [];
  /** @type {Edit[]} */
  #future = [];
  #sheet;
  #first;
  #saved;
  #now;
  /** @type {Span[]} The speech that would be analysed. */
  analysed;
  /** Whether it differs from what the case holds. */
  edited = false;
  unsaved = false;

  /** @param {Sheet} sheet */
  constructor(sheet) {
    const { turns, speaker, one_voice } = sheet;
    const otherwise = sheet.ranges.length ? "ranges" : "whole";
    /** @type {Edit} */
    const edit = {
      turns,
      speakers: turns.length ? speakersOf(turns) : ["S1"],
      analyse: speaker ? "speaker" : otherwise,
      speaker,
      one_voice,
    };
    this.#sheet = sheet;
    this.#now = edit;
    this.#first = this.#saved = JSON.stringify(this.content);
    this.analysed = sheet.analysed;
  }

  get now() {
    return this.#now;
  }

  /** What a saved file holds. A speaker without turns is no part of it. */
  get content() {
    const { turns, analyse, speaker, one_voice } = this.#now;
    return { turns, analyse, speaker, one_voice };
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * Unless `changes` gives it, the examiner's word on one voice lapses when the audio changes.
   * @param {Partial<Edit>} changes
   * @param {boolean} amend Make one step of this and the last, as for a drag.
   */
  change(changes, amend = false) {
    const { origin, withdrawn } = this.#sheet;
    if (withdrawn) throw new Error(`${origin.id} has been withdrawn, and cannot be changed.`);
    const edit = { ...this.#now, ...changes };
    const stands = edit.one_voice && equal(this.#ranges(edit), this.#ranges(this.#now));
    if (!amend) this.#past.push(this.#now);
    this.#future = [];
    this.#take({ ...edit, one_voice: changes.one_voice ?? stands });
  }

  undo() {
    this.#step(this.#past, this.#future);
  }

  redo() {
    this.#step(this.#future, this.#past);
  }

  markSaved() {
    this.#saved = JSON.stringify(this.content);
    this.unsaved = false;
  }

  /**
   * The speech that would be analysed after `changes`.
   * @param {Partial<Edit>} changes
   */
  speechIf(changes) {
    const { ranges, analysed, speech, sound } = this.#sheet;
    const chosen = this.#ranges({ ...this.#now, ...changes });
    const same = equal(chosen, ranges.length ? ranges : [[0, sound.duration_s]]);
    return same ? analysed : intersection(speech, chosen);
  }

  /**
   * @param {Edit} edit
   * @returns {Span[]}
   */
  #ranges({ analyse, turns, speaker }) {
    if (analyse === "speaker") return alone(turns, speaker);
    return analyse === "ranges" ? this.#sheet.ranges : [[0, this.#sheet.sound.duration_s]];
  }

  /**
   * @param {Edit[]} from
   * @param {Edit[]} to
   */
  #step(from, to) {
    const edit = from.pop();
    if (!edit) return;
    to.push(this.#now);
    this.#take(edit);
  }

  /** @param {Edit} edit */
  #take(edit) {
    this.#now = edit;
    this.analysed = this.speechIf({});
    const content = JSON.stringify(this.content);
    this.edited = content !== this.#first;
    this.unsaved = this.edited && content !== this.#saved;
  }
}
