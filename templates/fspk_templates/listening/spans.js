/** Arithmetic on stretches of time. */

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {Span[]} spans */
export const total = (spans) => spans.reduce((sum, [start, end]) => sum + end - start, 0);

/**
 * @param {Span[]} first
 * @param {Span[]} second
 */
export const equal = (first, second) =>
  first.length === second.length &&
  first.every(([start, end], index) => start === second[index][0] && end === second[index][1]);

/**
 * Sort, and join what overlaps or touches.
 * @param {Span[]} spans
 */
export function merged(spans) {
  /** @type {Span[]} */
  const joined = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

/**
 * @param {Span[]} first
 * @param {Span[]} second
 */
export function intersection(first, second) {
  /** @type {Span[]} */
  const shared = [];
  for (let i = 0, j = 0; i < first.length && j < second.length; ) {
    const start = Math.max(first[i][0], second[j][0]);
    const end = Math.min(first[i][1], second[j][1]);
    if (end - start > 1e-6) shared.push([start, end]);
    if (first[i][1] < second[j][1]) i++;
    else j++;
  }
  return shared;
}

/**
 * @param {Span[]} spans
 * @param {Span[]} taken
 */
export function difference(spans, taken) {
  const starts = [-Infinity, ...taken.map((span) => span[1])];
  return intersection(
    spans,
    starts.map((start, index) => [start, taken[index]?.[0] ?? Infinity]),
  );
}
