import math

import numpy as np
import pytest

import causalstats as cs
from causalstats import simulation

pytestmark = pytest.mark.unit


def test_summaries_of_known_draws():
    values = iter([1.0, 2.0, 3.0, 6.0])
    result = cs.monte_carlo(lambda rng: (next(values), 1.0), truth=2, replications=4)
    sd = math.sqrt(14 / 3)
    expected = {"truth": 2, "mean": 3, "bias": 1, "mc_se": sd / 2, "sd": sd, "rmse": math.sqrt(4.5)}
    assert result.tidy().loc["estimate"].to_dict() == pytest.approx(
        expected | {"mean_se": 1, "coverage": 0.75}
    )
    assert "75.0%" in repr(result)


def test_a_seed_fixes_the_draws_and_a_longer_run_extends_them():
    def run(**options):
        return cs.monte_carlo(lambda rng: rng.random(), truth=0.5, **options)["estimate"]

    assert np.array_equal(run(replications=9).estimates[:5], run(replications=5).estimates)
    assert not set(run(replications=9).estimates) & set(run(replications=9, seed=1).estimates)
    assert math.isnan(run(replications=2).coverage)


def test_failed_draws_stop_the_run_unless_skipped_and_counted():
    def draw(rng):
        return cs.arrays.naive(rng.normal(size=6), rng.random(6) < 0.5)

    with pytest.raises(cs.DataError):
        cs.monte_carlo(draw, truth=0, replications=50)
    result = cs.monte_carlo(draw, truth=0, replications=50, skip_failures=True)
    assert 0 < result.failures == 50 - len(result.estimates)
    assert f"{result.failures} could not be fitted" in result.table().notes[0]


def test_every_estimator_needs_a_truth():
    with pytest.raises(cs.SpecificationError, match="no value for 'b'"):
        cs.monte_carlo(lambda rng: {"a": 1, "b": 2}, truth={"a": 1}, replications=2)


@pytest.mark.parametrize(("patience", "progress"), [(0, True), (60, True), (0, None)])
def test_only_a_long_watched_run_shows_progress(capsys, monkeypatch, patience, progress):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(simulation, "PATIENCE", patience)
    cs.monte_carlo(lambda rng: 1, truth=1, replications=3, progress=progress)
    out, err = capsys.readouterr()
    assert out == ""
    assert "Simulating" in err if progress and not patience else err == ""
