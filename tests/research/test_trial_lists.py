"""Raw scores for trial lists."""

from pathlib import Path


def test_kaldi_and_voxceleb_trial_lists_give_the_same_scores(run, listing):
    first, same, other = (f"synthetic-M{n}/{s}/speech.wav" for n, s in ((0, 1), (0, 2), (1, 2)))
    Path("vox").write_text(f"1 {first} {same}\n0 {first} {other}\n")
    Path("kaldi").write_text(f"{first} {same} target\n\n{first} {other} nontarget\n")
    vox, kaldi = (
        run("score", name, "--data", listing, "--json").json["trials"] for name in ("vox", "kaldi")
    )
    assert vox == kaldi
    assert vox[0]["score"] > vox[1]["score"]
