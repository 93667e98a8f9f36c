/** What is known of the exhibit in front: its heading, findings, and what was left out. */

import { FINDING, leftOutKind } from "#bars";
import { act, play } from "#bench";
import { amount, clock } from "#clock";
import { make, onChange, part } from "#dom";
import { merged, total } from "#spans";
import { spanOf } from "#turns";

const AROUND_S = 1;

/** @param {Span} place */
function placeButton([start, end]) {
  const button = make("button", {}, clock(start, 1));
  button.onclick = () =>
    act((desk) => {
      // A join is a point, which can be heard only with what surrounds it.
      const margin = end > start ? 0 : AROUND_S;
      desk.visit([Math.max(start - margin, 0), Math.min(end + margin, desk.whole[1])]);
      desk.hearSelection();
      play(desk);
    });
  return button;
}

/**
 * @param {string} heading
 * @param {string} colour
 * @param {string} text
 * @param {Span[]} places
 */
function entry(heading, colour, text, places) {
  const name = make("b", {}, heading);
  name.style.color = colour;
  const words = [name, " ", text];
  if (!places.length) return make("p", {}, ...words);
  return make("details", {}, make("summary", {}, ...words), ...places.map(placeButton));
}

export const drawFacts = onChange((/** @type {Sheet} */ sheet) => {
  part("title").textContent = sheet.title;
  part("facts").textContent = sheet.facts;
  part("withdrawn").textContent = sheet.withdrawn && `Withdrawn: ${sheet.withdrawn}`;
  part("source").textContent = sheet.proposed_by
    ? `first proposed by ${sheet.proposed_by}`
    : "from the audit trail";
  const findings = sheet.findings.map(({ message, places }, index) =>
    entry(`Finding ${index + 1}.`, FINDING, message, places),
  );
  const leftOut = [...new Set(sheet.left_out.map(({ code }) => code))].map((code) => {
    const places = merged(sheet.left_out.filter((one) => one.code === code).map(spanOf));
    const { words, colour } = leftOutKind(code);
    const where = places.length > 1 ? `${places.length} places` : "one place";
    return entry(`${words}.`, colour, `${amount(total(places))} in ${where}.`, places);
  });
  const entries = [...findings, ...leftOut];
  part("findings").replaceChildren(...(entries.length ? entries : [make("p", {}, "None.")]));
});
