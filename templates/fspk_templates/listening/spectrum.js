/** The power spectrum of a frame of samples. */

const EMPHASIS = 0.97;

/**
 * In place: Cooley and Tukey's radix-2 transform, on input in bit-reversed order.
 * @param {Float64Array} real
 * @param {Float64Array} imaginary
 * @param {Float64Array} cosines
 * @param {Float64Array} sines
 */
function transform(real, imaginary, cosines, sines) {
  const size = real.length;
  for (let half = 1; half < size; half *= 2) {
    const stride = size / (2 * half);
    for (let start = 0; start < size; start += 2 * half) {
      for (let k = 0, a = start, b = start + half; k < size / 2; k += stride, a++, b++) {
        const x = real[b] * cosines[k] + imaginary[b] * sines[k];
        const y = imaginary[b] * cosines[k] - real[b] * sines[k];
        real[b] = real[a] - x;
        imaginary[b] = imaginary[a] - y;
        real[a] += x;
        imaginary[a] += y;
      }
    }
  }
}

/**
 * For Hann windows of `length` samples, with the high frequencies raised by 6 dB an octave.
 * @param {number} length
 */
export function analyser(length) {
  const bits = Math.max(Math.ceil(Math.log2(length)), 8);
  const size = 2 ** bits;
  const table = (/** @type {number} */ count, /** @type {(n: number) => number} */ value) =>
    Float64Array.from({ length: count }, (_, n) => value(n));
  const hann = table(length, (n) => Math.sin((Math.PI * n) / length) ** 2);
  const cosines = table(size / 2, (k) => Math.cos((2 * Math.PI * k) / size));
  const sines = table(size / 2, (k) => Math.sin((2 * Math.PI * k) / size));
  const reversed = new Uint16Array(size);
  for (let n = 1; n < size; n++) reversed[n] = (reversed[n >> 1] >> 1) | ((n & 1) << (bits - 1));
  const [real, imaginary] = [new Float64Array(size), new Float64Array(size)];

  /**
   * The power from 0 Hz to half the rate, summed over frames.
   * @param {Float32Array} samples
   * @param {number[]} centres
   */
  return (samples, centres) => {
    const power = new Float32Array(size / 2 + 1);
    for (const centre of centres) {
      real.fill(0);
      imaginary.fill(0);
      for (let n = 0, at = Math.round(centre - length / 2); n < length; n++, at++) {
        real[reversed[n]] = hann[n] * (samples[at] - EMPHASIS * samples[at - 1]);
      }
      transform(real, imaginary, cosines, sines);
      for (let k = 0; k < power.length; k++) {
        power[k] += real[k] * real[k] + imaginary[k] * imaginary[k];
      }
    }
    return power;
  };
}
