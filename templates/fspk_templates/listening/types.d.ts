/** Start and end in seconds. A list of them is sorted and disjoint. */
type Span = [number, number];

interface Turn {
  readonly start_s: number;
  readonly end_s: number;
  readonly label: string;
}

/** All that the examiner can change of one exhibit. */
interface Edit {
  readonly turns: Turn[];
  readonly speakers: string[];
  /** "ranges" keeps those that the case has. */
  readonly analyse: "whole" | "ranges" | "speaker";
  readonly speaker: string;
  readonly one_voice: boolean;
}

/** As `Origin` in edits.py. */
interface Origin {
  id: string;
  sha256: string;
  track: number;
  channel: number;
  state: number;
  head: string;
}

/** As `Sheet` in sheets.py. */
interface Sheet {
  origin: Origin;
  role: "evidence" | "reference";
  title: string;
  facts: string;
  withdrawn: string;
  sound: Sound;
  ranges: Span[];
  one_voice: boolean;
  speaker: string;
  speech: Span[];
  analysed: Span[];
  least_speech_s: number;
  left_out: { code: string; start_s: number; end_s: number }[];
  findings: { message: string; places: Span[] }[];
  turns: Turn[];
  proposed_by: string;
  proposals: Turn[][];
}

/** As `Sound` in sound.py. */
interface Sound {
  key: string;
  rate_hz: number;
  duration_s: number;
  chunk_s: number;
  column_s: number;
  column_bytes: number;
  detail_s: number;
}

/** A stretch of sound, ready to paint: one entry for each column of pixels. */
interface Picture {
  lows: Float32Array;
  highs: Float32Array;
  /** Power at even steps from 0 Hz to half the rate. */
  spectra: Float32Array[];
}
