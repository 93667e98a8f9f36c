"""Write what a release stores, from generated voices. Run it with that release installed.

    python make_archive.py /tmp/fspk-release 0.1.0.tar.xz

The archive holds two cases, a bundle, a home with a population and a trained system, and the
population's audio, which is GSM to keep it small.
"""

import os
import sys
import tarfile
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

import forensic_spk as fspk
from forensic_spk.testing import Speaker

root, archive = (Path(one).absolute() for one in sys.argv[1:])
os.environ |= {"FSPK_HOME": str(root / "home"), "FSPK_USER": "examiner"}


def write(name, seed, session, seconds=5.5):
    (path := root / name).parent.mkdir(parents=True, exist_ok=True)
    samples = soxr.resample(Speaker(seed).speak(seconds, session), 16000, 8000)
    soundfile.write(path, samples, 8000, "GSM610")
    return path


rows = ["path,speaker,session,sex"]
for seed in range(20):
    for session in (1, 2):
        path = write(f"men/{seed}-{session}.wav", seed, session)
        rows.append(f"{path.name},man{seed},{session},M")
(root / "men/recordings.csv").write_text("\n".join(rows))
for seed in range(200, 208):
    write(f"background/other{seed}/a.wav", seed, 1)
fspk.add_population("men", root / "men/recordings.csv")
fspk.train("mfcc+gmm-ubm", root / "background", "lab", ["modeler.components=8"])

case = fspk.Case.create(root / "case", "An old case", "Examiner")
call = write("in/call.wav", 101, 1, 7)
fspk.add_evidence(case, [call], fspk.Selection(ranges=((0.5, 6.5),)), sex="M", custody="Sealed.")
fspk.add_references(case, "Same", [write("in/same.wav", 101, 2)])
fspk.add_references(case, "Other", [write("in/other.wav", 102, 2)])
result = fspk.compare(case, fspk.Plan("lab", "men"))
print([(one.log10_lr, one.withheld) for one in result.comparisons])
case.set(**{name: "Words." for name, text in vars(case.particulars).items() if not text})
fspk.issue_report(case, root / "in/report.html", final=True)
fspk.export(case, root / "case.zip")

# A man and then a woman, from 5 s into a video. The man is selected.
both = np.r_[Speaker(101).speak(4), Speaker(102, "F").speak(4)]
with av.open(root / "in/late.mkv", "w") as video:
    sound = video.add_stream("aac", 16000, layout="mono", bit_rate=24000)
    picture = video.add_stream("mpeg4", 1, width=16, height=16)
    frame = av.AudioFrame.from_ndarray(both[None], "fltp", "mono")
    frame.sample_rate, frame.pts = 16000, 5 * 16000
    video.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")))
    video.mux([*sound.encode(frame), *sound.encode(None)])
late = fspk.Case.create(root / "late")
fspk.add_evidence(late, [root / "in/late.mkv"], fspk.Selection(ranges=((0, 4),)))

with tarfile.open(archive, "w:xz") as tar:
    for name in ("case", "case.zip", "late", "home/populations", "home/systems", "men"):
        tar.add(root / name, name, filter=lambda one: None if "cache" in one.name else one)
