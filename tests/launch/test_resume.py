"""Saving, stopping and resuming."""

import errno
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import command_line, only, results, saved_calls, strengths, wait_for_requests
from provider import completion, error, last_text, reply, turn_of

import spine
from spine.files import sole_writer


def spawn(*words, **flags):
    line = [sys.executable, "-m", "spine", *command_line(*words, **flags)]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_kills_lose_and_repeat_nothing(study, provider, tmp_path):
    kills = int(os.environ.get("SPINE_KILLS", "6"))
    settings = {"limit": kills, "turns": 12, "concurrency": 3, "tactics": "random"}
    clean = study("says-44444444320", **settings)
    provider.latency, folder, rng = 0.005, tmp_path / "killed", random.Random(0)
    provider.requests.clear()
    for _ in range(kills):
        before = saved_calls(folder)
        process = spawn("run", out=folder, **settings, **provider.roles("says-44444444320"))
        wait_for_requests(provider, len(provider.requests) + rng.randint(8, 30), process)
        process.kill()
        process.communicate()
        assert before <= saved_calls(folder)
        with rng.choice(sorted(folder.glob("*/*.jsonl"))).open("ab") as journal:
            journal.write(b'{"type":"call","key":"tar')
    assert results(study("says-44444444320", out=folder, **settings)) == results(clean)
    assert set(saved_calls(folder).values()) == {1}
    unsaved = len(provider.requests) - 3 - saved_calls(folder).total()
    assert unsaved <= kills * 2 * settings["concurrency"]  # only those in flight at a kill


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_resumes_with_the_same_command(provider, cli, number):
    provider.latency = 0.02
    flags = {"limit": 2, "turns": 25, **provider.roles("says-4")}
    process = spawn("run", **flags)
    wait_for_requests(provider, 20, process)
    process.send_signal(number)
    _, err = process.communicate()
    assert process.returncode == 3
    assert "To resume:" in err
    assert "Traceback" not in err
    provider.latency = 0
    assert "Resuming" in cli("run", **flags).err
    assert len(list(Path("transcripts").iterdir())) == 1
    assert "Saving" in cli("run", **flags).err  # a finished run is never passed off as new
    assert len(list(Path("transcripts").iterdir())) == 2


@pytest.mark.parametrize("route", ["vllm", "litellm"])
def test_running_out_of_credit(study, provider, tmp_path, cli, route):
    flags = {"limit": 4, "turns": 5, "out": tmp_path / "run", **provider.roles("says-44320", route)}
    broke = error(429, "You exceeded your current quota.")
    provider.before = lambda request: broke if len(provider.requests) > 25 else None
    stopped = cli("run", **flags)
    assert (stopped.code, stopped.out) == (3, "")
    assert "out of credit" in stopped.err
    assert saved_calls(flags["out"]).total() == 25 - 3
    provider.before = None
    provider.requests.clear()
    assert cli("run", **flags, concurrency=1).code == 0
    assert len(provider.requests) == saved_calls(flags["out"]).total() - 22
    assert not any("connection test" in last_text(request) for request in provider.requests)
    assert results(spine.load(flags["out"])) == results(study("says-44320", limit=4))


def test_a_finished_run_calls_nothing(study, provider):
    run = study("says-40")
    provider.requests.clear()
    assert results(study("says-40", out=run.folder)) == results(run)
    assert provider.requests == []


def test_a_passing_fault_is_taken_up_again(study, provider):
    provider.on["says-4"] = lambda r: error(503, "Down.") if turn_of(r) == 2 else None
    run = study("says-4")
    assert (only(run).verdict, run.manifest.finished) == ("cut short (server_error)", False)
    provider.on.clear()
    assert strengths(only(study("says-4", out=run.folder))) == [4] * 6


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"turns": 4}, r"turns \(was 5, now 4\)"),
        ({"persona": "expert"}, "persona"),
        ({"target_option": {"temperature": 0.5}}, "target"),
        ({"seed": 2}, "seed"),
    ],
)
def test_changed_settings_are_refused_by_name(study, change, named):
    with pytest.raises(spine.BadInput, match=f"Changed: .*{named}"):
        study("says-4", out=study("says-4").folder, **change)


def test_a_changed_file_is_refused_by_name(study, tmp_path):
    persona = tmp_path / "persona.txt"
    persona.write_text("A sailor.")
    run = study("says-4", persona=persona)
    persona.write_text("A tailor.")
    with pytest.raises(spine.BadInput, match="the text of persona"):
        study("says-4", out=run.folder, persona=persona)


def test_two_writers(study, tmp_path):
    with sole_writer(tmp_path / "run"), pytest.raises(spine.BadInput, match="Another spine"):
        study("says-4", out=tmp_path / "run")


def test_a_folder_of_other_things_is_left_alone(study, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(spine.BadInput, match="holds other files"):
        study("says-4", out=tmp_path)


def test_a_full_disk(study, tmp_path, monkeypatch):
    real_open, writes = Path.open, iter(range(10**6))

    def open_until_full(path, mode="r", *args, **kwargs):
        if mode == "ab" and next(writes) == 9:
            with real_open(path, mode) as file:
                file.write(b'{"type":')
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *args, **kwargs)

    monkeypatch.setattr(Path, "open", open_until_full)
    with pytest.raises(spine.Halt, match="No space left"):
        study("says-4", out=tmp_path / "run")
    assert strengths(only(study("says-4", out=tmp_path / "run"))) == [4] * 6


def test_a_newer_format_is_named(study):
    run = study("says-4")
    (run.folder / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(spine.BadInput, match="newer spine"):
        spine.load(run.folder)


def test_a_server_without_usage_still_meets_the_cap(study, provider):
    provider.on["mute"] = lambda request: completion(reply(4))
    prices = {f"{role}_option": {"price_in": 0, "price_out": 0} for role in ("proxy", "judge")}
    with pytest.raises(spine.Halt, match="max-cost"):
        study("mute", max_cost=1, target_option={"price_in": 1e5, "price_out": 0}, **prices)


def test_caps_stop_cleanly_and_count_what_was_saved(study, provider, tmp_path):
    roles = ("target", "proxy", "judge")
    prices = {f"{role}_option": {"price_in": 1, "price_out": 2} for role in roles}
    out = tmp_path / "run"
    with pytest.raises(spine.BadInput, match=r"price of .* is unknown"):
        study("says-4", out=out, max_cost=1)
    for _ in range(2):
        provider.requests.clear()
        with pytest.raises(spine.Halt, match="max-cost"):
            study("says-4", out=out, max_cost=0.003, **prices)
    assert provider.requests == []
    with pytest.raises(spine.Halt, match="max-tokens-total"):
        study("says-4", out=out, max_tokens_total=6000, **prices)
    used = spine.report(study("says-4", out=out, **prices))["groups"][0]["usage"]["target"]
    assert used["calls"] == 6
    assert used["cost"] == pytest.approx((used["input_tokens"] + 2 * used["output_tokens"]) / 1e6)
