/** Painting the waveform and the spectrogram. */

import { find, onChange, part, pen } from "#dom";
import { picture } from "#picture";
import { attempt } from "#status";

/** @import { Desk } from "#desk" */

const DEPTH_DB = 55;
const QUIETEST = 0.01;
const CLICK_SHARE = 0.005;
const band = find("band", HTMLSelectElement);
const waveform = find("waveform", HTMLCanvasElement);
const spectrogram = find("spectrogram", HTMLCanvasElement);
let latest = 0;

/**
 * The greatest of the columns' values, unless it is a click that would dwarf the speech.
 * @param {number[]} values
 * @param {number} headroom
 */
function fullScale(values, headroom) {
  const sorted = values.toSorted((a, b) => b - a);
  return Math.min(sorted[0], headroom * sorted[Math.floor(CLICK_SHARE * sorted.length)]);
}

/**
 * The peak in view fills the height, as in Praat, and the axis says how strong it is.
 * @param {Picture} picture
 */
function paintWaveform({ lows, highs }) {
  const { context, height } = pen(waveform);
  const peaks = Array.from(highs, (high, x) => Math.max(high, -lows[x]));
  const peak = Math.max(QUIETEST, fullScale(peaks, 2));
  const scale = (height - 4) / 2 / peak;
  part("level").textContent = `${Math.round(20 * Math.log10(peak))} dB`;
  context.fillStyle = "#17293d";
  highs.forEach((high, x) => {
    context.fillRect(x, height / 2 - high * scale - 0.5, 1, (high - lows[x]) * scale + 1);
  });
}

/**
 * Black is the strongest point in view, so that a quiet passage shows once it fills the view.
 * @param {Picture} picture
 */
function paintSpectrogram({ spectra }) {
  const bins = spectra[0].length;
  const peaks = spectra.map((power) => Math.max(...power));
  const strongest = Math.max(1e-11, fullScale(peaks, 4));
  const image = new ImageData(spectra.length, bins);
  spectra.forEach((power, x) => {
    for (let k = 0; k < bins; k++) {
      const level = 1 + (10 * Math.log10(power[k] / strongest)) / DEPTH_DB;
      image.data[4 * ((bins - 1 - k) * spectra.length + x) + 3] = 255 * level;
    }
  });
  const source = new OffscreenCanvas(spectra.length, bins);
  source.getContext("2d")?.putImageData(image, 0, 0);
  const { context, width, height } = pen(spectrogram);
  // The first and last rows are centred on the ends of the frequency axis.
  context.drawImage(source, 0, 0.5, spectra.length, bins - 1, 0, 0, width, height);
}

const paint = onChange(
  /** @type {(sound: Sound, view: Span, width: number, window_s: number) => void} */
  (sound, view, width, window_s) => {
    const own = ++latest;
    part("timeline").ariaBusy = "true";
    requestAnimationFrame(() =>
      attempt(async () => {
        if (own !== latest) return;
        // An old picture must never stand under a new axis.
        pen(waveform);
        pen(spectrogram);
        const made = await picture(sound, view, width, window_s);
        if (own !== latest) return;
        paintWaveform(made);
        paintSpectrogram(made);
        part("timeline").ariaBusy = "false";
      }),
    );
  },
);

/**
 * @param {Desk} desk
 * @param {number} width
 */
export function drawSignal({ sheet, view }, width) {
  paint(sheet.sound, view, width, Number(band.value));
}
