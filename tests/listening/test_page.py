import os
import shutil

import numpy as np
import pytest

import forensic_spk as fspk
from forensic_spk.casework.exhibits import load_exhibit
from forensic_spk.listening.page import review

RECORD_PLAYBACK = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, offset, length) {
  const [from, to] = [offset, offset + length].map((t) => Math.round(t * this.buffer.sampleRate));
  for (const sample of this.buffer.getChannelData(0).slice(from, to)) played.push(sample);
  start.call(this, when, offset, length);
};
"""


@pytest.mark.skipif(
    not shutil.which("chromium") and not os.environ.get("CI"), reason="needs Chromium on the PATH"
)
def test_a_click_on_the_review_page_plays_exactly_what_was_analysed(case):
    from playwright.sync_api import sync_playwright

    exhibit = fspk.select(case, "E1", fspk.Selection(ranges=((1, 3), (6, 8))), "A test")
    case.set(title="</title><script>alert(1)</script>")
    voice = load_exhibit(case, exhibit).voice
    expected = np.concatenate([voice.signal.read(start, end) for start, end in voice.spans])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        events = []
        for event in ("request", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(happened))
        page.add_init_script(RECORD_PLAYBACK)
        page.goto(review(case).as_uri())
        page.click("#E1 .timeline", position={"x": 2, "y": 20})
        page.wait_for_timeout(1000)
        played = np.array(page.evaluate("played"))
    assert len(events) == 1
    np.testing.assert_allclose(
        played / np.abs(played).max(), expected / np.abs(expected).max(), atol=2e-4
    )
