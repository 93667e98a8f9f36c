/** The waveform and spectra of a view: from the samples when it is close, else from the overview. */

import { overview, samples } from "#samples";
import { clamp } from "#spans";
import { analyser } from "#spectrum";

const MOST_FRAMES = 6;
// The overview's bytes count half decibels up to full scale.
const POWERS = Float32Array.from({ length: 256 }, (_, byte) => 10 ** ((byte - 255) / 20));

/**
 * @param {Sound} sound
 * @param {Span} view
 * @param {number} columns
 * @param {number} window_s
 * @returns {Promise<Picture>}
 */
export async function picture(sound, [start, end], columns, window_s) {
  const made = { lows: new Float32Array(columns), highs: new Float32Array(columns), spectra: [] };
  if (end - start > sound.detail_s) await fromOverview(made, sound, start, end);
  else await fromSamples(made, sound, start, end, Math.round(window_s * sound.rate_hz));
  return made;
}

/**
 * @param {Picture} made
 * @param {Sound} sound
 * @param {number} start
 * @param {number} end
 * @param {number} length
 */
async function fromSamples({ lows, highs, spectra }, sound, start, end, length) {
  const first = Math.floor(start * sound.rate_hz) - length;
  const values = await samples(sound, first, Math.ceil(end * sound.rate_hz) + length);
  const step = ((end - start) * sound.rate_hz) / lows.length;
  const frames = clamp(Math.round((2 * step) / length), 1, MOST_FRAMES);
  const spectrum = analyser(length);
  const between = (/** @type {number} */ at) =>
    values[Math.floor(at)] * (1 - (at % 1)) + values[Math.floor(at) + 1] * (at % 1);
  for (let column = 0; column < lows.length; column++) {
    const left = start * sound.rate_hz - first + column * step;
    let low = Math.min(between(left), between(left + step));
    let high = Math.max(between(left), between(left + step));
    for (let at = Math.ceil(left); at < left + step; at++) {
      if (values[at] < low) low = values[at];
      if (values[at] > high) high = values[at];
    }
    lows[column] = low;
    highs[column] = high;
    const centres = Array.from({ length: frames }, (_, n) => left + ((n + 0.5) * step) / frames);
    spectra.push(spectrum(values, centres));
  }
}

/**
 * @param {Picture} made
 * @param {Sound} sound
 * @param {number} start
 * @param {number} end
 */
async function fromOverview({ lows, highs, spectra }, sound, start, end) {
  const bytes = await overview(sound);
  const { column_s, column_bytes: size } = sound;
  const step = (end - start) / column_s / lows.length;
  for (let column = 0; column < lows.length; column++) {
    const left = start / column_s + column * step;
    const first = Math.min(Math.round(left), bytes.length / size - 1);
    const last = clamp(Math.round(left + step), first + 1, bytes.length / size);
    const power = new Float32Array(size - 1);
    for (let at = first * size; at < last * size; at += size) {
      highs[column] = Math.max(highs[column], Math.sqrt(POWERS[bytes[at]]));
      for (let k = 1; k < size; k++) power[k - 1] += POWERS[bytes[at + k]] / (last - first);
    }
    lows[column] = -highs[column];
    spectra.push(power);
  }
}
