/** Painting what lies along the time axis: analysed speech, marks, and each speaker's turns. */

import { along, find, onChange, pen } from "#dom";
import { clamp } from "#spans";
import { spanOf } from "#turns";

/** @import { Desk } from "#desk" */

const SPEAKERS = ["#0b62a4", "#b04a00", "#00734f", "#9a3f7c", "#6b5b00", "#4b46a8", "#555555"];
export const FINDING = "#b3261e";
/** @type {Record<string, {words: string, colour: string}>} */
const LEFT_OUT = {
  overlap: { words: "Overlap", colour: "#7a1fa2" },
  leak: { words: "Other channel's leak", colour: "#00707d" },
  music: { words: "Music", colour: "#a35d00" },
  tones: { words: "Tones", colour: "#4f6b00" },
  "not-speech": { words: "Not speech", colour: "#6a6a6a" },
};

/** @param {number} index */
export const speakerColour = (index) => SPEAKERS[index % SPEAKERS.length];

/** @param {string} code */
export const leftOutKind = (code) => LEFT_OUT[code] ?? { words: code, colour: "#6a6a6a" };

/**
 * Clear a canvas of `rows` equal rows, and return what paints a bar on it.
 * @param {string} id
 * @param {Span} view
 * @param {number} rows
 */
function painter(id, view, rows) {
  const { context, width, height } = pen(find(id, HTMLCanvasElement));
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";
  /** @type {(span: Span, row: number, colour: string, text?: string, least?: number) => void} */
  return (span, row, colour, text = "", least = 0) => {
    if (span[1] < view[0] || span[0] > view[1]) return;
    const [left, right] = span.map((time) => clamp(along(view, time) * width, -2, width + 2));
    const margin = text ? 2 : 0;
    const [top, tall] = [(row * height) / rows + margin, height / rows - 2 * margin];
    // A hair's gap tells two turns that meet from one.
    const wide = Math.max(right - left - (text && right - left > 4 ? 1 : 0), least);
    context.fillStyle = colour;
    context.fillRect(left, top, wide, tall);
    if (text && wide > 20 && context.measureText(text).width + 8 < wide) {
      context.fillStyle = "#fff";
      context.fillText(text, Math.max(left, 0) + 4, top + tall / 2 + 1);
    }
  };
}

const drawAnalysed = onChange(
  /** @type {(analysed: Span[], view: Span, width: number) => void} */
  (analysed, view) => {
    const bar = painter("analysed", view, 1);
    for (const span of analysed) bar(span, 0, "#b9dcf7");
  },
);

const drawMarks = onChange(
  /** @type {(sheet: Sheet, view: Span, width: number) => void} */
  ({ left_out, findings }, view) => {
    const bar = painter("marks", view, 2);
    for (const one of left_out) {
      const { words, colour } = leftOutKind(one.code);
      bar(spanOf(one), 0, colour, words, 1);
    }
    findings.forEach(({ places }, index) => {
      for (const place of places) bar(place, 1, FINDING, `Finding ${index + 1}`, 3);
    });
  },
);

const drawTurns = onChange(
  /** @type {(edit: Edit, selected: Turn | null, view: Span, width: number) => void} */
  ({ turns, speakers }, selected, view) => {
    const bar = painter("lanes", view, speakers.length);
    for (const turn of turns) {
      const row = speakers.indexOf(turn.label);
      bar(spanOf(turn), row, turn === selected ? "#161616" : speakerColour(row), turn.label, 1);
    }
  },
);

/**
 * @param {Desk} desk
 * @param {number} width
 */
export function drawBars({ sheet, edit, history, turn, view }, width) {
  drawAnalysed(history.analysed, view, width);
  drawMarks(sheet, view, width);
  drawTurns(edit, turn, view, width);
}
