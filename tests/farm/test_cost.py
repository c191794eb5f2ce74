"""The cost report, from records whose sums are known."""

import json
import shutil
from pathlib import Path

import pytest

from rigfarm import api
from rigfarm.author.harness.ledger import Round, Tokens
from rigfarm.cli import main
from rigfarm.farm.cost.setup import Setup
from rigfarm.farm.store import Farm

STORED = Path(__file__).parents[1] / "stored" / "v1" / "farm"


def farm_with(folder, rounds, *attempts):
    """A farm of one episode, whose task took these rounds. The attempts after the first are rejects."""
    farm, trace = shutil.copytree(STORED, folder / "farm"), folder / "task/authoring/trace.jsonl"
    (farm / "prices.json").unlink()
    trace.parent.mkdir(parents=True)
    trace.write_text("".join(Round(stop="calls", **each).model_dump_json() + "\n" for each in rounds))
    (farm / "setup.json").write_text(Setup.of(folder / "task", None).model_dump_json())
    [first] = Farm(farm).ledger
    reject = first.but(verdict="fail", stage="judge", cause="dropped", detail="it fell", episode=None)
    lines = [(reject if index else first).but(index=index, **each) for index, each in enumerate(attempts)]
    (farm / "attempts.jsonl").write_text("".join(line.model_dump_json() + "\n" for line in lines))
    return farm


# DataFarm's mean, drum and drawer: adaptation, render contract, an episode, and the averages at 100 and 1,000.
@pytest.mark.parametrize(
    ("adaptation", "contract", "episode", "averages"),
    [
        (20.92, 5.13, 0.80, ["$1.06", "$0.83"]),
        (19.25, 4.11, 0.26, ["$0.49", "$0.28"]),
        (19.40, 4.49, 0.52, ["$0.76", "$0.54"]),
    ],
)
def test_datafarms_inputs_give_its_averages(tmp_path, capsys, adaptation, contract, episode, averages):
    rounds = [{"role": "expert", "dollars": adaptation}, {"role": "render", "dollars": contract}]
    farm = farm_with(tmp_path, rounds, {"seconds": {"render": episode * 1800}})
    assert main(["cost", str(farm), "--render-hour", "2"]) == 0
    [row] = [line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("This farm")]
    assert row[2:6] == [f"${adaptation + contract:.2f}", f"${episode:.2f}", *averages]


def test_time_tokens_and_rejects_are_all_paid_for(tmp_path):
    tokens = Tokens(input=3_000_000, cached=2_000_000, output=100_000)
    rounds = [
        {"role": "expert", "tokens": tokens, "tool_seconds": 1800, "agent_seconds": 9999},
        {"role": "expert", "tokens": tokens, "dollars": 1.0},
    ]
    admitted = {"seconds": {"execute": 36, "render": 360}, "cost": 0.25}
    farm = farm_with(tmp_path, rounds, admitted, {"seconds": {"execute": 72}})
    cost = api.cost(farm, worker_hour=1, render_hour=3, input_price=5, output_price=20, cache_read_price=0.5)
    assert cost.one_time == pytest.approx(0.5 + 5 + 1 + 2 + 1.0)
    assert cost.per_episode == pytest.approx(0.03 + 0.3 + 0.25)
    assert cost.episode_seconds == Farm(farm).meta(0).steps / 20
    assert cost.per_hour == pytest.approx(9.5 + 0.58 * 3600 / cost.episode_seconds)
    assert Setup.after(Farm(farm)).physics_seconds == 54
    assert [round(each.per_hour) for each in cost.published.values()] == [107, 290, 117]


def test_what_has_no_price_or_no_record_is_unknown_and_not_free(tmp_path):
    farm = farm_with(tmp_path, [{"role": "expert", "tokens": Tokens(input=9, output=9)}], {"seconds": {"render": 36}})
    cost = api.cost(farm, worker_hour=1)
    assert (cost.one_time, cost.per_episode, cost.average_at_100) == (None, 0.01, None)
    assert "--input-price, --output-price" in cost.notes[0]
    (farm / "setup.json").unlink()
    assert api.cost(farm, worker_hour=1).one_time is None
    assert api.cost(farm, worker_hour=1, one_time=7).average_at_100 == pytest.approx(0.08)


def test_prices_are_kept_only_when_saved_and_bad_ones_are_refused(tmp_path):
    farm = farm_with(tmp_path, [], {"seconds": {"render": 3600}})
    assert api.cost(farm, worker_hour=1.23).per_episode == 1.23 and api.cost(farm).per_episode is None
    api.cost(farm, worker_hour=1.23, save=True)
    assert api.cost(farm).per_episode == 1.23 and "<td>$1.23</td>" in (farm / "report.html").read_text()
    for bad in (-1, float("nan"), float("inf")):
        with pytest.raises(api.InputError, match="--worker-hour"):
            api.cost(farm, worker_hour=bad, save=True)
    assert json.loads((farm / "prices.json").read_text())["worker_hour"] == 1.23
