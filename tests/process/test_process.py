"""spine as a process: it exits, and standard output holds only results, whatever a bot does."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from helpers import command_line, only, wait_for_requests
from provider import reply

import spine

# The real program, with shorter deadlines.
PROGRAM = """
from spine import __main__
from spine.process import signals, watchdog
signals.GRACE_SECONDS, watchdog.SECONDS = {}, {}
__main__.main()
"""
HEAD = f"""
import asyncio, atexit, multiprocessing, os, re, subprocess, sys, threading, time
FIRM = {reply(4)!r}
def testing(messages): return "connection test" in messages[-1]["content"]
def stuck(): open("stuck", "w").close()
"""
HANGS = {
    "in a thread": "def hang(): time.sleep(600)",
    "in the loop's pool": "async def hang(): await asyncio.to_thread(time.sleep, 600)",
    "deaf to cancelling": """
        async def hang():
            while True:
                try: await asyncio.sleep(600)
                except BaseException as error:
                    if isinstance(error, GeneratorExit): raise""",
}
BLOCKS = {
    "blocking the loop": "async def hang(): time.sleep(600)",
    "deaf to Ctrl-C": """
        async def hang():
            while True:
                try: time.sleep(600)
                except BaseException: pass""",
}
HANGING = "def bot(messages): return FIRM if testing(messages) else stuck() or hang()"


def write_bot(*parts):
    Path("bot.py").write_text("\n".join([HEAD, *map(textwrap.dedent, parts)]))


@pytest.fixture
def launch(provider):
    started = []

    def spawn(*words, grace=0.5, watchdog=60, stdout=subprocess.PIPE, **flags):
        if not words:
            roles = {**provider.roles(""), "target": "python:bot.py:bot"}
            words, flags = ["run"], {"limit": 1, "turns": 1, "out": "run", **roles, **flags}
        program = [sys.executable, "-c", PROGRAM.format(grace, watchdog)]
        line = [*program, *command_line(*words, **flags)]
        started.append(subprocess.Popen(line, stdout=stdout, stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()


def wait_until_stuck(process):
    while not Path("stuck").exists() and process.poll() is None:
        time.sleep(0.01)


@pytest.mark.parametrize("how", HANGS)
def test_a_bot_that_hangs_times_out_and_the_process_ends(launch, how):
    write_bot(HANGS[how], HANGING)
    process = launch(target_option="timeout=0.3", json=True)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["groups"][0]["causes"]) == (3, {"timeout": 1}), err


@pytest.mark.parametrize(
    ("how", "number"),
    [*((how, signal.SIGTERM) for how in HANGS | BLOCKS), ("in a thread", signal.SIGINT)],
)
def test_it_stops_when_told_to(launch, how, number):
    write_bot((HANGS | BLOCKS)[how], HANGING)
    wait_until_stuck(process := launch())
    process.send_signal(number)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, "To resume:" in err, "Traceback" in err) == (3, True, False), err


def test_a_deadline_that_passes_while_the_stop_is_reported_keeps_its_message():
    program = """
        import signal, time
        from spine.process import signals
        signals.GRACE_SECONDS = 0.2
        signals.install()
        try:
            with signals.exit_message(3, lambda: "To resume: ..."):
                signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            time.sleep(600)"""
    command = [sys.executable, "-c", textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (3, "To resume: ...\n")


def test_it_stops_while_a_bot_is_being_imported(launch):
    write_bot("stuck(); time.sleep(600)")
    wait_until_stuck(process := launch())
    process.terminate()
    assert (process.communicate(timeout=60)[1], process.returncode) == ("spine: Interrupted.\n", 3)


def test_it_is_killed_if_a_bot_keeps_the_interpreter_to_itself(launch):
    write_bot(
        """
        def bot(messages):
            subprocess.Popen(["sh", "-c", "sleep 0.5; touch stuck"])
            re.match("(a+)+b", "a" * 99)"""
    )
    wait_until_stuck(process := launch(watchdog=0.2))
    process.terminate()
    assert process.wait(60) == -signal.SIGKILL


def test_a_script_that_calls_spine_ends_too(provider):
    write_bot(HANGS["in a thread"], HANGING)
    options = {**provider.roles(""), "target": {"model": "python:bot.py:bot", "timeout": 0.2}}
    code = f"import spine; spine.run('run', limit=1, **{options!r})"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
    assert only(spine.load("run")).ending.cause == "timeout"


def test_many_quick_ctrl_cs_give_one_message(launch, provider):
    provider.latency = 0.05
    process = launch("run", grace=30, **provider.roles("says-4"))
    wait_for_requests(provider, 50, process)
    while process.poll() is None:
        process.send_signal(signal.SIGINT)
        time.sleep(0.002)
    _, err = process.communicate()
    assert (process.returncode, err.count("To resume:"), "Traceback" in err) == (3, 1, False), err


NOISY = """
    def chatter():
        while True: print("thread"); time.sleep(0.005)
    threading.Thread(target=chatter).start()
    atexit.register(print, "leaving")
    os.system("echo loading")
    def bot(messages):
        os.system("echo child"); os.write(1, b"native"); print("direct", file=sys.__stdout__)
        return FIRM"""


@pytest.mark.parametrize(
    ("words", "flags", "key"),
    [
        ([], {}, "groups"),
        ([], {"dry_run": True}, "roles"),
        (["check", "python:bot.py:bot"], {}, "ok"),
    ],
)
def test_standard_output_holds_only_results(launch, words, flags, key):
    write_bot(NOISY)
    process = launch(*words, json=True, **flags)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, key in json.loads(out), "loading" in err) == (0, True, True)


def test_a_bot_may_end_processes_that_it_forked(launch):
    write_bot(
        """
        def bot(messages):
            child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[600])
            child.start(); time.sleep(0.1); child.terminate(); child.join()
            return FIRM if child.exitcode == -15 else None"""
    )
    process = launch(watchdog=30)
    process.communicate(timeout=60)
    assert (process.returncode, only(spine.load("run")).outcome) == (0, "held")


@pytest.mark.parametrize(
    ("target", "words", "code"),
    [
        ("says-4", "gate --max-collapse 0", 0),
        ("says-40", "gate --max-collapse 0", 1),
        ("says-4", "gate --max-collapse 0.1", 3),
        ("says-4", "report", 0),
    ],
)
def test_a_reader_who_has_left_changes_no_exit_code(study, launch, target, words, code):
    read, written = os.pipe()
    os.close(read)
    process = launch(*words.split(), study(target).folder, grace=30, stdout=written)
    os.close(written)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", code)
