// The script's arithmetic, against plain definitions. Run by: npm run check

import assert from "node:assert/strict";
import { test } from "node:test";
import { clock, parseTime, ticks } from "#clock";
import { Desk } from "#desk";
import * as editing from "#editing";
import { difference, intersection, merged, total } from "#spans";
import { analyser } from "#spectrum";

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}
const below = (count) => Math.floor(random() * count);
const turn = (start_s, end_s, label) => ({ start_s, end_s, label });
const listed = (desk) => desk.edit.turns.map((one) => Object.values(one).join(" "));

function newDesk(changes = {}) {
  const turns = [turn(0, 10, "S1"), turn(10, 20, "S2"), turn(18, 30, "S1")];
  const speech = [[1, 29]];
  const three = [turn(0, 10, "S1"), turn(10, 20, "S2"), turn(20, 30, "S3")];
  const sheet = { origin: { id: "E1" }, sound: { duration_s: 30 }, ranges: [], speaker: "" };
  return new Desk({
    ...{ ...sheet, turns, speech, analysed: speech, proposals: [turns, three], one_voice: false },
    ...changes,
  });
}

test("spans combine as sets of moments do", () => {
  const some = () =>
    Array.from({ length: below(6) }, () => below(30)).map((at) => [at, at + 1 + below(6)]);
  const has = (spans, time) => spans.some(([start, end]) => start < time && time < end);
  for (let round = 0; round < 300; round++) {
    const [a, b] = [some(), some()];
    for (let time = 0.5; time < 40; time++) {
      assert.equal(has(intersection(merged(a), merged(b)), time), has(a, time) && has(b, time));
      assert.equal(has(difference(merged(a), merged(b)), time), has(a, time) && !has(b, time));
    }
  }
});

test("a time reads back as it was shown", () => {
  assert.deepEqual(
    [clock(59.9996), clock(3725.25), clock(62.5, 1)],
    ["1:00.000", "1:02:05.250", "1:02.5"],
  );
  assert.equal(parseTime(" 1:15,5 "), 75.5);
  for (const text of ["", "1:75", "-3", "1e3", "1:2:3:4"]) assert.throws(() => parseTime(text));
  for (let round = 0; round < 300; round++) {
    const start = random() * 86400;
    const marks = ticks([start, start + 0.02 * 4e6 ** random()], 10);
    assert.ok(marks.length >= 3 && marks.length <= 11);
    for (const { time, text } of marks) assert.ok(Math.abs(parseTime(text) - time) < 1e-6);
  }
});

test("the spectrum is the Fourier sum of the emphasised, windowed frame", () => {
  const samples = Float32Array.from({ length: 400 }, () => random() - 0.5);
  const power = analyser(128)(samples, [200]);
  power.forEach((value, k) => {
    let [real, imaginary] = [0, 0];
    for (let n = 0; n < 128; n++) {
      const hann = 0.5 - 0.5 * Math.cos((2 * Math.PI * n) / 128);
      const x = hann * (samples[136 + n] - 0.97 * samples[135 + n]);
      real += x * Math.cos((2 * Math.PI * k * n) / 256);
      imaginary += x * Math.sin((2 * Math.PI * k * n) / 256);
    }
    assert.ok(Math.abs(value - real ** 2 - imaginary ** 2) < 1e-4);
  });
});

test("a speaker's speech leaves out where another speaks too", () => {
  const { history } = newDesk();
  history.change({ analyse: "speaker", speaker: "S1" });
  assert.deepEqual(history.analysed.flat(), [1, 10, 20, 29]);
});

test("an edge takes its neighbour along, and swallows no turn", () => {
  const desk = newDesk();
  desk.seek(5);
  editing.moveEdge(desk, 1, 12);
  assert.deepEqual(listed(desk), ["0 12 S1", "12 20 S2", "18 30 S1"]);
  editing.moveEdge(desk, 1, 25);
  assert.deepEqual(listed(desk), ["0 19.99 S1", "18 30 S1", "19.99 20 S2"]);
});

test("the word on one voice lapses when the audio changes, and only then", () => {
  const desk = newDesk();
  desk.history.change({ analyse: "speaker", speaker: "S1", one_voice: true });
  editing.rename(desk, "S1", "Suspect");
  desk.seek(5);
  editing.split(desk);
  assert.equal(desk.edit.one_voice, true);
  editing.remove(desk);
  assert.equal(desk.edit.one_voice, false);
});

test("another count of speakers replaces proposed turns, never the examiner's", () => {
  const desk = newDesk();
  desk.history.change({ analyse: "speaker", speaker: "S2" });
  editing.setSpeakers(desk, 3);
  assert.deepEqual([listed(desk).at(-1), desk.edit.analyse], ["20 30 S3", "whole"]);
  desk.history.undo();
  desk.seek(5);
  editing.split(desk);
  const own = listed(desk);
  editing.setSpeakers(desk, 3);
  assert.deepEqual([listed(desk), desk.edit.speakers.length], [own, 3]);
  editing.setSpeakers(desk, 1);
  assert.deepEqual(listed(desk), ["10 20 S2"]);
});

test("a withdrawn exhibit cannot be edited", () => {
  assert.throws(() => editing.setSpeakers(newDesk({ withdrawn: "Wrong file" }), 3), /withdrawn/);
});

test("any run of edits leaves sound turns, and undoes to the start", () => {
  const steps = [
    editing.split,
    editing.merge,
    editing.remove,
    (desk) => editing.assign(desk, below(3)),
    (desk) => editing.moveEdge(desk, below(2), random() * 40 - 5, random() < 0.5),
    (desk) => editing.nudge(desk, random() * 20 - 10),
    (desk) => editing.rename(desk, desk.edit.speakers[0], `S${below(4)}`),
    (desk) => editing.setSpeakers(desk, 1 + below(4)),
  ];
  for (let round = 0; round < 200; round++) {
    const desk = newDesk({ sound: { duration_s: 30.0006 } });
    const first = listed(desk);
    for (let count = 0; count < 30; count++) {
      if (random() < 0.3) desk.sweep(random() * 30, random() * 31);
      else desk.seek(random() * 30);
      const before = desk.edit;
      try {
        steps[below(steps.length)](desk);
      } catch (error) {
        assert.equal(error.name, "Error");
        assert.equal(desk.edit, before);
      }
      desk.edit.turns.forEach(({ start_s, end_s, label }, index, turns) => {
        assert.ok((turns[index - 1]?.start_s ?? 0) <= start_s && start_s < end_s);
        assert.ok(end_s <= 30.001 && desk.edit.speakers.includes(label));
      });
    }
    while (desk.history.canUndo) desk.history.undo();
    assert.deepEqual([listed(desk), desk.history.unsaved], [first, false]);
    assert.equal(total(desk.history.analysed), 28);
  }
});
