"""The rules for an LR, on generated voices."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import forensic_spk as fspk
from forensic_spk.audio.conditions import Cell
from forensic_spk.audio.recording import Voice
from forensic_spk.audio.signal import Signal
from forensic_spk.audio.simulate import Degradation, degrade, degraded
from forensic_spk.comparison.backend import TrialData
from forensic_spk.comparison.run import open_matcher
from forensic_spk.comparison.validation import validate
from forensic_spk.lr import calibration, folds
from forensic_spk.systems import gauge
from forensic_spk.systems.pieces import Pieces
from forensic_spk.systems.store import open_system
from forensic_spk.testing.voices import Speaker, write_population, write_wav

TELEPHONE = Degradation(snr_db=20, low_hz=300, high_hz=3400, codec="gsm")


def through(steps, samples, name):
    return write_wav(Path(name), *degrade(samples, 16000, steps, np.random.default_rng(0)))


@pytest.fixture
def look(population, voices):
    def look(questioned, known=None, plan=None, **options):
        plan = replace(fspk.Plan("classic", population), **(plan or {}))
        return fspk.quick_look(questioned, known or [voices["same"]], plan, **options)

    return look


def test_the_true_speaker_is_supported_and_another_is_not(compared_case):
    same, other = compared_case[1].comparisons
    assert same.log10_lr > 0 > other.log10_lr
    assert same.log10_interval[0] <= same.log10_lr <= same.log10_interval[1]
    assert len(same.log10_halves) == 2
    assert same.log10_bounds[0] >= -np.log10(same.validation.speakers)
    assert same.log10_bounds[1] <= np.log10(same.validation.speaker_pairs)


def noise_data(*, mirrored):
    rng, speakers = np.random.default_rng(0), np.arange(96) // 2
    vectors, rest = rng.standard_normal((2, 96, 600), dtype=np.float32)
    heard = {
        "ripples": rest[:, :183],
        "envelope": rest[:, 200:213],
    }
    heard |= {"pitch": rest[:, 220], "misfit": rest[:, 221], "shrill": rest[:, 222] ** 2}
    gauged = {**heard, "spreads": rest[:, 230:232], **gauge.places([rest, rest, rest])}
    side = Pieces([list(vectors)] * 3, gauged)
    sessions = (np.arange(96),) * 2
    return TrialData(np.arange(48) < 22, (speakers,) * 2, sessions, (side,) * 2, {}, mirrored)


@pytest.mark.parametrize("mirrored", [False, True])
def test_trials_never_share_a_session_or_cross_sexes_and_count_once(mirrored):
    figures, _ = validate(open_system("classic"), noise_data(mirrored=mirrored))
    each_way = np.array([96, 4 * (22 * 21 + 26 * 25)])
    assert [figures.same_trials, figures.different_trials] == list(each_way // (1 + mirrored))
    # The vectors are noise. A back end that saw its test speakers would claim otherwise.
    assert figures.cllr > 0.9


def test_figures_and_bounds_come_from_the_questioned_sex_alone():
    figures, lrs = validate(open_system("classic"), noise_data(mirrored=True), "F")
    assert (figures.speakers, figures.speaker_pairs, figures.pooled) == (22, 231, False)
    assert lrs["female"][lrs["different_speakers"]].all()


@pytest.mark.parametrize("quick", [False, True])
def test_nothing_that_gives_a_trial_its_lr_has_seen_its_speakers(quick):
    speakers = np.arange(48) // 2
    trials = folds.Trials.among((speakers, speakers), ~np.eye(48, dtype=bool))
    assigned = folds.assign_folds(trials, np.zeros(24, bool))
    raw = np.random.default_rng(0).standard_normal(len(trials.rows)) + 2 * trials.same
    watched = int(np.flatnonzero((trials.first == 3) & (trials.second == 12))[0])
    theirs = np.isin(trials.first, (3, 12)) | np.isin(trials.second, (3, 12))

    def lr_of_watched(raw):
        def score(held, wanted):
            fitted_on = ~held[trials.first] & ~held[trials.second]
            return raw[wanted, None] - raw[fitted_on].mean()

        return folds.cross_validate(
            trials, assigned, score, lambda x, y, _: calibration.fit(x, y), quick=quick
        )[1][watched]

    others = np.arange(len(raw)) != watched
    assert lr_of_watched(raw + 50 * (theirs & others)) == lr_of_watched(raw)
    assert lr_of_watched(raw + 50 * ~theirs) != lr_of_watched(raw)


def test_a_telephone_call_is_validated_on_simulated_calls(look):
    result = look(through(TELEPHONE, Speaker(101).speak(11, 1), "call.wav"))
    basis = result.bases[0]
    assert basis.questioned.cell.condition == TELEPHONE
    assert (basis.questioned.simulated, basis.known.simulated) == (44, 0)


@pytest.mark.parametrize("builtin", [False, True])
def test_speech_in_a_room_is_validated_on_speech_in_rooms(look, builtin):
    path = through(Degradation(reverb_s=0.6), Speaker(101).speak(12, 1), "room.wav")
    result = look(
        path,
        plan={"population": "builtin"} if builtin else {},
        questioned_selection=fspk.Selection(one_voice=True),
    )
    basis = result.bases[0]
    assert (basis.questioned.cell.condition.reverb_s, basis.known.cell.condition.reverb_s) == (
        0.6,
        0,
    )
    assert basis.questioned.chosen == 0
    assert result.recordings["Q"].treatment.steps.reverb_s == 0


def test_a_stated_condition_replaces_the_measured_one(look, voices):
    result = look(voices["questioned"], plan={"questioned_as": ("reverb_s=0,4", "snr_db=20")})
    assert result.bases[0].questioned.cell.condition == Degradation(reverb_s=0.4, snr_db=20)
    with pytest.raises(fspk.FspkError, match="codec among"):
        look(voices["questioned"], plan={"known_as": ("codec=tin can",)})


def test_clean_audio_is_brought_down_to_a_telephone_population(listing, look, voices):
    for path in listing.parent.glob("*/*/speech.wav"):
        samples = Speaker(int(path.parts[-3].partition("-M")[2])).speak(10, int(path.parts[-2]))
        through(TELEPHONE, samples, Path("calls", *path.parts[-3:]))
    result = look(voices["questioned"], plan={"population": "calls"})
    assert result.comparisons[0].log10_lr is not None
    assert result.recordings["Q"].treatment.steps == TELEPHONE
    assert "judged from their voices" in result.notes[0]


def test_long_speech_is_scored_in_pieces_and_references_are_averaged(look, voices):
    long = Speaker(101).write(Path("long.wav"), 40, 3)
    alone = [
        look(voices["questioned"], [one]).comparisons[0].log10_lr_unbounded
        for one in (long, voices["same"])
    ]
    both = look(voices["questioned"], [long, voices["same"]])
    assert both.comparisons[0].log10_lr_unbounded == pytest.approx(np.mean(alone), abs=1e-3)
    assert both.recordings["K1"].treatment.cell.speech_s <= 8


WITHHELD = {
    "s of speech": lambda: Speaker(101).write(Path("a.wav"), 3, 1),
    "same recording": lambda: through(TELEPHONE, Speaker(101).speak(10, 2)[20_000:], "a.wav"),
    "0 female speakers": lambda: Speaker(101, "F").write(Path("a.wav"), 10),
    "cannot be matched": lambda: through(
        Degradation(high_hz=1200), Speaker(101).speak(10, 1), "a.wav"
    ),
    "several voices": lambda: write_wav(
        Path("a.wav"), np.r_[Speaker(0).speak(12, 9), Speaker(1, "F").speak(12)]
    ),
}


@pytest.mark.parametrize("reason", WITHHELD)
def test_the_lr_is_withheld_with_its_reason(look, reason):
    (comparison,) = look(WITHHELD[reason]()).comparisons
    assert comparison.log10_lr is None
    assert reason in comparison.withheld


def test_the_examiners_word_on_one_voice_lifts_the_guard(look):
    result = look(
        WITHHELD["several voices"](), sex="M", questioned_selection=fspk.Selection(one_voice=True)
    )
    assert result.comparisons[0].log10_lr is not None


def test_a_system_that_gives_no_information_gives_no_lr(listing, look, voices):
    rows = [
        f"{listing.parent}/synthetic-M{(n + 7 * s) % 22}/{s + 1}/speech.wav,p{n},{s},M"
        for n in range(22)
        for s in (0, 1)
    ]
    Path("shuffled.csv").write_text("\n".join(["path,speaker,session,sex", *rows]))
    (comparison,) = look(voices["questioned"], plan={"population": "shuffled.csv"}).comparisons
    assert comparison.validation.cllr >= 1
    assert "not below 1" in comparison.withheld


def test_a_population_speaker_whose_audio_is_in_the_case_is_left_out(look):
    result = look(through(TELEPHONE, Speaker(4).speak(10, 1), "copy.wav"))
    assert result.population.excluded == {"synthetic-M4": "their audio is also in copy.wav"}
    assert result.comparisons[0].validation.speakers == 21


def test_a_population_speaker_who_sounds_like_the_suspect_is_named(look, voices):
    notes = look(voices["questioned"], [Speaker(9).write(Path("suspect.wav"), 10, 5)]).notes
    assert any("synthetic-M9 sounds much like" in note for note in notes)


def test_speakers_who_trained_the_system_do_not_validate_it(look, voices, listing):
    fspk.train("mfcc+gmm", listing, "self-trained", ["training.copies=0"])
    (comparison,) = look(voices["questioned"], plan={"system": "self-trained"}).comparisons
    assert "(22 were left out)" in comparison.withheld


def test_two_cuts_of_one_recording_are_one_session(tmp_path):
    write_population(tmp_path / "few", [Speaker(n) for n in range(9)], 2, 5)
    write_wav(tmp_path / "few/synthetic-M0/2/speech.wav", Speaker(0).speak(5, 1)[8000:])
    assert fspk.add_population("few", tmp_path / "few").overview().with_two_sessions["M"] == 8


def test_the_built_in_population_fits_the_shipped_preset_and_is_investigative(voices):
    from forensic_spk.audio.recording import REVISION
    from forensic_spk.populations import builtin
    from forensic_spk.systems import recipes

    classic = open_system("classic")
    assert [p.key for p in classic.spec.parts] == [
        p.key for p in recipes.read_recipe("classic").parts
    ]
    assert builtin.BuiltinMatcher(classic).grid.audio_revision == REVISION
    assert (recipes.PRESETS / "classic.npz").stat().st_size < 10e6
    assert builtin.MEMBERS.stat().st_size + builtin.VECTORS.stat().st_size < 10e6
    result = fspk.quick_look(voices["questioned"], [voices["same"]])
    assert result.investigative
    assert result.comparisons[0].log10_bounds[1] <= 2
    with pytest.raises(fspk.FspkError, match="classic"):
        fspk.quick_look(voices["questioned"], [voices["same"]], fspk.Plan(system="mfcc+gmm"))


def test_two_recordings_that_are_degraded_get_different_noise(voices):
    """With one seed they got one noise and one room, which made any two voices alike."""
    plan = fspk.Plan(questioned_as=("snr_db=5",), known_as=("snr_db=5",))
    result = fspk.quick_look(voices["questioned"], [voices["other"]], plan)
    first, second = result.recordings.values()
    assert first.treatment.steps == second.treatment.steps != Degradation()
    speech = Voice(Signal.of(Speaker(1).speak(4), 16000), np.array([[0.0, 4.0]]))
    noisy = [degraded(speech, first.treatment.steps, one.seed) for one in (first, second)]
    assert not np.allclose(*(one.signal.read(0, 3) for one in noisy), atol=1e-3)


def test_where_and_labelled_conditions_choose_the_populations_recordings(listing, look, voices):
    rows = ["path,speaker,session,sex,condition,town"]
    for n, session in product(range(22), (1, 2)):
        own = f"p{n},{session},M"
        call = through(TELEPHONE, Speaker(n).speak(10, session), f"{n}-{session}.wav")
        studio = listing.parent / f"synthetic-M{n}/{session}/speech.wav"
        rows += [f"{call},{own},tap,{n > 0}", f"{studio},{own},interview,{n > 0}"]
    Path("labelled.csv").write_text("\n".join(rows))
    plan = {"population": "labelled.csv", "where": ("town=true",), "questioned_condition": "tap"}
    result = look(through(TELEPHONE, Speaker(101).speak(10, 1), "call.wav"), plan=plan, sex="M")
    basis = result.bases[0]
    assert (basis.questioned.cell.label, basis.questioned.simulated) == ("tap", 0)
    assert (basis.validation.speakers, basis.questioned.chosen) == (21, 42)


def test_a_result_does_not_depend_on_what_else_is_in_the_case(compared_case, look, voices):
    alone = look(voices["questioned"], sex="M").comparisons[0]
    together = compared_case[1].comparisons[0]
    assert alone.log10_lr_unbounded == pytest.approx(together.log10_lr_unbounded, abs=1e-4)


def test_windows_are_represented_once_for_every_length(population, monkeypatch):
    matcher = open_matcher(fspk.Plan(population=population), open_system("classic"))
    matcher.side(Cell(8.0, Degradation()))
    monkeypatch.setattr("forensic_spk.systems.pieces.represent_windows", None)
    assert len(matcher.side(Cell(4.0, Degradation())).pieces) == 44
    monkeypatch.setattr("forensic_spk.systems.gauge.key", lambda: "another revision")
    with pytest.raises(TypeError):
        matcher.side(Cell(6.0, Degradation()))
