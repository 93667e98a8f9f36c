/** The file of edits that `fspk review --apply` reads: writing it, and taking it up again. */

import { act, deskOf, desks, stop } from "#bench";
import { amount } from "#clock";
import { find, make, part } from "#dom";
import { keyOf } from "#exhibits";
import { total } from "#spans";
import { attempt } from "#status";
import { replaced, speakersOf, turnOf } from "#turns";

/** @import { Desk } from "#desk" */

const FORMAT = 1;
const dialog = find("saving", HTMLDialogElement);
const reason = find("reason", HTMLTextAreaElement);

const edited = () => [...desks.values()].filter((desk) => desk.history.edited);

/** @param {Desk} desk */
function summary({ sheet, edit, history }) {
  const net_s = total(history.analysed);
  const whose = {
    whole: "all the speech",
    ranges: "the ranges that the case has",
    speaker: `only ${edit.speaker}`,
  }[edit.analyse];
  const words = `${sheet.title}: analyse ${whose}, ${amount(net_s)} (was ${amount(total(sheet.analysed))}).`;
  let doubt = "";
  if (net_s < sheet.least_speech_s) doubt = "That is too little speech: it will be refused.";
  else if (edit.analyse === "whole" && speakersOf(edit.turns).length > 1) {
    doubt = "It has several speakers, and you have chosen none.";
  }
  return make("li", {}, words, " ", make("b", { className: "problem" }, doubt));
}

export function askToSave() {
  if (!edited().length) throw new Error("Nothing has been changed.");
  stop();
  part("summaries").replaceChildren(...edited().map(summary));
  dialog.showModal();
}

function save() {
  const exhibits = edited().map(({ sheet, history }) => ({
    origin: sheet.origin,
    ...history.content,
  }));
  const text = JSON.stringify({ format: FORMAT, reason: reason.value.trim(), exhibits });
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "");
  const download = `edits-${stamp}Z.json`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  make("a", { href, download }).click();
  for (const { history } of edited()) history.markSaved();
  return `Saved among your downloads. The case is unchanged until you run: fspk review --apply ${download}`;
}

/**
 * @param {File} file
 * @returns {Promise<(Omit<Edit, "speakers"> & {origin: Origin})[]>}
 */
async function read(file) {
  try {
    const { format, exhibits } = JSON.parse(await file.text());
    if (format !== FORMAT) throw new Error(`Its format is ${format}.`);
    return exhibits.map((/** @type {Edit & {origin: Origin}} */ one) => ({
      origin: { ...one.origin },
      turns: one.turns.map((turn) => turnOf([turn.start_s, turn.end_s], turn.label.trim())),
      analyse: one.analyse,
      speaker: one.speaker.trim(),
      one_voice: one.one_voice === true,
    }));
  } catch (cause) {
    throw new Error(`${file.name} is not a file of edits from this page.`, { cause });
  }
}

/**
 * Edits from an older page are taken too, as long as they are of the same audio.
 * @param {File} file
 */
async function load(file) {
  const found = [];
  for (const { origin, ...edit } of await read(file)) {
    const key = keyOf(origin.id);
    const desk = key ? await deskOf(key) : undefined;
    const { sha256, track, channel } = desk?.sheet.origin ?? {};
    if (!desk || sha256 !== origin.sha256 || track !== origin.track || channel !== origin.channel) {
      throw new Error(`${file.name} has edits of a ${origin.id} whose audio is not on this page.`);
    }
    found.push({ desk, edit });
  }
  for (const { desk, edit } of found) {
    const turns = replaced([], [], edit.turns);
    const speakers = [...new Set([...speakersOf(turns), edit.speaker])].filter(Boolean);
    const kept = edit.analyse !== "ranges" || desk.sheet.ranges.length;
    desk.history.change({
      ...edit,
      turns,
      speakers: speakers.length ? speakers : desk.edit.speakers,
      analyse: kept ? edit.analyse : "whole",
      // Its word on one voice was of the ranges of its own day.
      one_voice: edit.one_voice && edit.analyse !== "ranges",
    });
  }
  const ids = found.map(({ desk }) => desk.sheet.origin.id);
  act(() => `Loaded the edits of ${ids.join(", ")}.`);
}

export function startSaving() {
  find("save-form", HTMLFormElement).onsubmit = (event) => {
    if (reason.value.trim()) return act(save);
    event.preventDefault();
    reason.value = "";
    reason.reportValidity();
  };
  part("cancel").onclick = () => dialog.close();
  const chooser = find("chooser", HTMLInputElement);
  part("load").onclick = () => chooser.click();
  chooser.onchange = async () => {
    for (const file of chooser.files ?? []) await attempt(() => load(file));
    chooser.value = "";
  };
  addEventListener("beforeunload", (event) => {
    if (edited().some(({ history }) => history.unsaved)) event.preventDefault();
  });
}
