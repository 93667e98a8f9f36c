/** Times as text, in the notation of fspk's terminal and reports. */

const STEPS_S = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900,
  1800, 3600, 7200, 14400,
];

/**
 * 1:02.500, or 1:00:02.500.
 * @param {number} seconds
 */
export function clock(seconds, places = 3) {
  const unit = 10 ** places;
  const parts = Math.round(seconds * unit);
  const minutes = Math.floor(parts / (60 * unit));
  const rest = ((parts % (60 * unit)) / unit).toFixed(places).padStart(places + 3, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

/**
 * Seconds, minutes:seconds or hours:minutes:seconds, with a decimal point or comma.
 * @param {string} text
 */
export function parseTime(text) {
  const time = text.trim().replace(",", ".");
  if (!/^(\d+(:[0-5]?\d){0,2}(\.\d*)?|\.\d+)$/.test(time)) {
    throw new Error(`"${text}" is not a time. Write 75.5 or 1:15.5.`);
  }
  return time.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
}

/**
 * An amount of speech.
 * @param {number} seconds
 */
export const amount = (seconds) => `${seconds.toFixed(1)} s`;

/**
 * No more than about `most` round times in a span, with as many decimals as tell them apart.
 * @param {Span} span
 * @param {number} most
 */
export function ticks([start, end], most) {
  const step = STEPS_S.find((one) => one * most >= end - start) ?? Math.max(...STEPS_S);
  const places = Math.max(Math.ceil(-Math.log10(step) - 1e-9), 1);
  const first = Math.ceil(start / step - 1e-9);
  return Array.from({ length: Math.floor(end / step + 1e-9) - first + 1 }, (_, index) => {
    const time = Math.abs((first + index) * step);
    return { time, text: clock(time, places) };
  });
}
