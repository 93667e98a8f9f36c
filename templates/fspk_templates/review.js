"use strict";
const AHEAD_S = 5;
let playing = null;

function stop() {
  playing?.close();
  playing = null;
}

// The context runs at the recording's own rate, so that no sample is resampled before it plays.
async function play(section, audio, ranges) {
  stop();
  const context = (playing = new AudioContext({ sampleRate: audio.rate }));
  const queue = [];
  let due = 0;
  let decoded = { index: -1 };
  follow(section, audio, context, queue);
  for (let [start, end] of ranges) {
    while (end - start > 1e-4) {
      const index = Math.floor(start / audio.chunkSeconds + 1e-9);
      if (index >= audio.chunks.length) break;
      if (decoded.index !== index) {
        const bytes = Uint8Array.from(atob(audio.chunks[index]), (c) => c.charCodeAt(0));
        decoded = { index, buffer: await context.decodeAudioData(bytes.buffer) };
      }
      while (playing === context && due - context.currentTime > AHEAD_S) {
        await new Promise((resume) => setTimeout(resume, 200));
      }
      if (playing !== context) return;
      const length = Math.min(end, (index + 1) * audio.chunkSeconds) - start;
      const source = new AudioBufferSourceNode(context, { buffer: decoded.buffer });
      source.connect(context.destination);
      due = Math.max(due, context.currentTime + 0.05);
      source.start(due, start - index * audio.chunkSeconds, length);
      queue.push({ due, start, length });
      due += length;
      start += length;
    }
  }
}

function follow(section, audio, context, queue) {
  const now = context.currentTime;
  const part = playing === context && queue.find((p) => p.due <= now && now < p.due + p.length);
  const cursor = section.querySelector(".cursor");
  const time = part ? part.start + now - part.due : 0;
  cursor.hidden = !part;
  cursor.style.left = `${(100 * time) / audio.duration}%`;
  section.querySelector("output").value = part ? `At ${time.toFixed(1)} s` : "";
  if (playing === context) requestAnimationFrame(() => follow(section, audio, context, queue));
}

for (const section of document.querySelectorAll("section")) {
  let parsed;
  const audio = () => (parsed ??= JSON.parse(section.querySelector("script").textContent));
  const playFrom = (time) => {
    const later = audio().spans.filter(([, end]) => end > time);
    play(section, audio(), later.map(([start, end]) => [Math.max(start, time), end]));
  };
  section.querySelector(".play").onclick = () => playFrom(0);
  section.querySelector(".stop").onclick = stop;
  section.querySelector(".timeline").onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    playFrom(((event.clientX - box.left) / box.width) * audio().duration);
  };
  for (const turn of section.querySelectorAll(".turns button")) {
    turn.onclick = () => play(section, audio(), [[+turn.dataset.start, +turn.dataset.end]]);
  }
}
document.onkeydown = (event) => event.key === "Escape" && stop();
