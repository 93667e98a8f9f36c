"""Linking a case's questioned recordings."""

import json
from pathlib import Path

import pytest

import forensic_spk as fspk
from forensic_spk.casework.link import link
from forensic_spk.testing import Speaker

NAMES = {"a1.wav": (104, 1), "b1.wav": (102, 2), "a$2$ 通.wav": (104, 2)}


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    return [Speaker(seed).write(folder / name, 10, day) for name, (seed, day) in NAMES.items()]


def linked(folder, calls, population):
    case = fspk.Case.create(folder)
    fspk.add_evidence(case, calls, sex="M")
    return link(case, fspk.Plan("classic", population))


def test_every_pair_gets_an_lr_on_the_trail_with_a_picture(run, new_case, calls, population):
    fspk.add_evidence(new_case, calls, sex="M")
    words = ("link", "--case", new_case.folder, "--population", population, "--system", "classic")
    done = run(*words, "--json").json
    lrs = {(pair["first"], pair["second"]): pair["log10_lr"] for pair in done["pairs"]}
    same = ("a1.wav", "a$2$ 通.wav")
    assert len(lrs) == 3 and max(lrs, key=lrs.get) == same
    assert done["groups"] == [list(same)]
    assert (new_case.folder / "link.png").read_bytes().startswith(b"\x89PNG")

    new_case.refresh()
    entry = new_case.chain.entries[-1]
    stored = new_case.checked(new_case.details(entry, dict)["result"])
    assert entry.action == "link" and json.loads(stored.read_bytes()) == done
    assert new_case.plan == fspk.Plan() and fspk.verify(new_case).ok

    shown = run(*words, "--picture", "matrix.svg")
    assert "Proposed group 1: E1 a1.wav, E3" in shown.out and Path("matrix.svg").exists()


def test_a_pair_has_the_lr_of_compare_whatever_else_the_case_holds(calls, population):
    (alone,) = linked("two", calls[1::-1], population).pairs
    among = linked("three", calls, population).pairs[0]
    assert alone.log10_lr == pytest.approx(among.log10_lr, abs=1e-4)
    plan = fspk.Plan("classic", population)
    looks = [fspk.quick_look(a, [b], plan, sex="M") for a, b in (calls[:2], calls[1::-1])]
    assert min(abs(one.comparisons[0].log10_lr - alone.log10_lr) for one in looks) < 1e-4


def test_one_recording_is_not_enough(calls, population):
    with pytest.raises(fspk.FspkError, match="two questioned"):
        linked("one", calls[:1], population)
