/** Playing a list of spans without gaps, sample for sample. */

import { chunk } from "#samples";

const AHEAD_S = 2;
const LEAD_S = 0.05;
const PATIENCE_MS = 8000;

/** @type {Map<number, AudioContext>} */
const contexts = new Map();

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/**
 * The spans as sample numbers, from `from` on, cut where chunks meet.
 * @param {Sound} sound
 * @param {Span[]} spans
 * @param {number} from
 */
function pieces({ rate_hz, chunk_s }, spans, from) {
  const size = chunk_s * rate_hz;
  const found = [];
  for (const span of spans) {
    const end = Math.round(span[1] * rate_hz);
    for (let start = Math.round(Math.max(span[0], from) * rate_hz); start < end; ) {
      const index = Math.floor(start / size);
      const length = Math.min(end, (index + 1) * size) - start;
      found.push({ start, length, index, offset: start - index * size });
      start += length;
    }
  }
  return found;
}

export class Playback {
  /** @type {{due: number, time: number, length: number}[]} */
  #queue = [];
  #stopped = false;
  #context;
  #output;
  #from;

  /**
   * @param {Sound} sound
   * @param {Span[]} spans
   * @param {number} from Past the last span, it starts over.
   * @param {boolean} loop
   * @param {number} gain
   */
  constructor(sound, spans, from, loop, gain) {
    const sampleRate = sound.rate_hz;
    this.#context = contexts.get(sampleRate) ?? new AudioContext({ sampleRate });
    contexts.set(sampleRate, this.#context);
    this.#output = new GainNode(this.#context, { gain });
    this.#output.connect(this.#context.destination);
    this.#from = from;
    this.spans = spans;
    this.loop = loop;
    this.gain = gain;
    /** Settles when the sound has run out or has been stopped. */
    this.done = this.#play(sound);
  }

  /** The time in the recording that is being played. */
  get position() {
    const now = this.#context.currentTime;
    const piece = this.#queue.findLast(({ due }) => due <= now);
    return piece ? piece.time + Math.min(now - piece.due, piece.length - 1e-6) : this.#from;
  }

  stop() {
    this.#stopped = true;
    this.#output.disconnect();
  }

  /** @param {Sound} sound */
  async #play(sound) {
    const context = this.#context;
    const rate = sound.rate_hz;
    await Promise.race([context.resume(), pause(PATIENCE_MS)]);
    if (context.state !== "running") throw new Error("The browser finds no sound output.");
    const all = pieces(sound, this.spans, 0);
    const rest = pieces(sound, this.spans, this.#from);
    let due = 0;
    for (let round = rest.length ? rest : all; round.length; round = this.loop ? all : []) {
      for (const { start, length, index, offset } of round) {
        const buffer = await chunk(sound, index);
        await this.#until(due / rate - AHEAD_S);
        if (this.#stopped) return;
        due = Math.max(due, Math.ceil((context.currentTime + LEAD_S) * rate));
        const source = new AudioBufferSourceNode(context, { buffer });
        source.connect(this.#output);
        source.start(due / rate, offset / rate, length / rate);
        this.#queue = this.#queue.filter((old) => old.due + old.length > context.currentTime - 1);
        this.#queue.push({ due: due / rate, time: start / rate, length: length / rate });
        due += length;
      }
    }
    await this.#until(due / rate);
  }

  /** @param {number} time On the audio clock. */
  async #until(time) {
    while (!this.#stopped && this.#context.currentTime < time) await pause(40);
  }
}
