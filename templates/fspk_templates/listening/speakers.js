/** The speakers, whose speech is analysed, and how much of it there is. */

import { speakerColour } from "#bars";
import { act } from "#bench";
import { amount } from "#clock";
import { fill, find, make, onChange, part } from "#dom";
import { rename, setSpeakers } from "#editing";
import { total } from "#spans";

/** @import { Desk } from "#desk" */

const count = find("count", HTMLInputElement);
const analyse = find("analyse", HTMLSelectElement);
const oneVoice = find("one-voice", HTMLInputElement);

/**
 * What can be analysed, in the order of the menu.
 * @param {Desk} desk
 * @returns {{words: string, choice: Pick<Edit, "analyse" | "speaker">}[]}
 */
function choices({ sheet, edit }) {
  /** @type {(words: string, kind: Edit["analyse"], speaker?: string) => ReturnType<typeof choices>[0]} */
  const one = (words, kind, speaker = "") => ({ words, choice: { analyse: kind, speaker } });
  return [
    one("all the speech", "whole"),
    ...(sheet.ranges.length ? [one("the ranges that the case has", "ranges")] : []),
    ...edit.speakers.map((label) => one(`only ${label}`, "speaker", label)),
  ];
}

/** @param {number} index */
function speakerRow(index) {
  const name = make("input", { maxLength: 60, ariaLabel: `Name of speaker ${index + 1}` });
  name.onchange = () => act((desk) => rename(desk, desk.edit.speakers[index], name.value));
  const number = make("kbd", {}, String(index + 1));
  number.style.background = speakerColour(index);
  return make("div", {}, number, name, make("output", { title: "Net speech" }));
}

const draw = onChange(
  /** @type {(desk: Desk, edit: Edit) => void} */
  (desk, edit) => {
    const rows = part("speakers");
    // Rows are kept, so that one does not lose the focus while it is being used.
    while (rows.children.length > edit.speakers.length) rows.lastElementChild?.remove();
    while (rows.children.length < edit.speakers.length)
      rows.append(speakerRow(rows.children.length));
    part("timeline").style.setProperty("--speakers", String(edit.speakers.length));
    const [names, amounts] = [rows.querySelectorAll("input"), rows.querySelectorAll("output")];
    edit.speakers.forEach((speaker, index) => {
      fill(names[index], speaker);
      amounts[index].value = amount(total(desk.history.speechIf({ analyse: "speaker", speaker })));
      rows.children[index].classList.toggle("chosen", speaker === edit.speaker);
    });
    fill(count, String(edit.speakers.length));
    analyse.replaceChildren(
      ...choices(desk).map(({ words, choice }) => {
        const selected = choice.analyse === edit.analyse && choice.speaker === edit.speaker;
        return make("option", { selected }, words);
      }),
    );
    oneVoice.checked = edit.one_voice;
    for (const field of [count, analyse, oneVoice, ...names]) {
      field.disabled = Boolean(desk.sheet.withdrawn);
    }
    part("net").textContent = amount(total(desk.history.analysed));
  },
);

/** @param {Desk} desk */
export function drawSpeakers(desk) {
  draw(desk, desk.edit);
}

export function startSpeakers() {
  count.onchange = () => act((desk) => setSpeakers(desk, count.valueAsNumber));
  analyse.onchange = () =>
    act((desk) => desk.history.change(choices(desk)[analyse.selectedIndex].choice));
  oneVoice.onchange = () => act((desk) => desk.history.change({ one_voice: oneVoice.checked }));
}
