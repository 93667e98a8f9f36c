/** Starts the page, and draws it whenever the exhibit in front changes. */

import { drawAxes } from "#axes";
import { drawBars } from "#bars";
import { changes, front } from "#bench";
import { drawControls, startControls } from "#controls";
import { part } from "#dom";
import { drawIndex, startIndex } from "#exhibits";
import { drawFacts } from "#facts";
import { startFocus } from "#focus";
import { startKeys } from "#keys";
import { drawList, startList } from "#list";
import { startPointer } from "#pointer";
import { startSaving } from "#saving";
import { drawSignal } from "#signal";
import { drawSpeakers, startSpeakers } from "#speakers";

function draw() {
  if (!front) return;
  const width = part("tracks").clientWidth;
  drawFacts(front.sheet);
  drawIndex(front);
  drawControls(front);
  drawSpeakers(front);
  drawList(front);
  drawAxes(front, width);
  drawBars(front, width);
  drawSignal(front, width);
}

changes.addEventListener("change", draw);
new ResizeObserver(draw).observe(part("times"));
startControls();
startFocus();
startKeys();
startList();
startPointer();
startSaving();
startSpeakers();
startIndex();
