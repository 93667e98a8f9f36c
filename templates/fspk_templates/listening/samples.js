/** An exhibit's sound, decoded a chunk at a time. Only what was used last is kept. */

import { readBlock } from "#blocks";

/**
 * @template T
 * @param {number} size
 */
function recent(size) {
  /** @type {Map<string, Promise<T>>} */
  const kept = new Map();
  return (
    /** @type {string} */ name,
    /** @type {(bytes: Uint8Array<ArrayBuffer>) => T | Promise<T>} */ decode,
  ) => {
    const value = kept.get(name) ?? readBlock(name).then(decode);
    kept.delete(name);
    kept.set(name, value);
    value.catch(() => kept.delete(name));
    for (const old of [...kept.keys()].slice(0, -size)) kept.delete(old);
    return value;
  };
}

/** @type {ReturnType<typeof recent<AudioBuffer>>} */
const chunks = recent(32);
/** @type {ReturnType<typeof recent<Uint8Array>>} */
const overviews = recent(2);

/**
 * Decoded at the recording's own rate, so that no sample is changed.
 * @param {Sound} sound
 * @param {number} index
 */
export const chunk = ({ key, rate_hz }, index) =>
  chunks(`${key}-${index}`, (bytes) =>
    new OfflineAudioContext(1, 1, rate_hz).decodeAudioData(bytes.buffer),
  );

/** @param {Sound} sound */
export const overview = ({ key }) => overviews(`${key}-overview`, (bytes) => bytes);

/**
 * The samples from number `start` up to `end`, with silence outside the recording.
 * @param {Sound} sound
 * @param {number} start
 * @param {number} end
 */
export async function samples(sound, start, end) {
  const size = sound.chunk_s * sound.rate_hz;
  const first = Math.floor(Math.max(start, 0) / size);
  const last = Math.ceil(Math.min(end, Math.round(sound.duration_s * sound.rate_hz)) / size);
  const buffers = Array.from({ length: last - first }, (_, index) => chunk(sound, first + index));
  const joined = new Float32Array(end - start);
  for (const [index, buffer] of (await Promise.all(buffers)).entries()) {
    const offset = (first + index) * size;
    const part = buffer.getChannelData(0).subarray(Math.max(start - offset, 0), end - offset);
    joined.set(part, Math.max(offset - start, 0));
  }
  return joined;
}
