"""run, sweep and open."""

import os
import signal
import subprocess
import threading
from pathlib import Path
from unittest import mock

import numpy as np
import squishy
from support import START, raises, wait_for, warns, write

ECHO = """local p = sq.params { x = 1, word = "a", on = false }
assert(p.x >= 0, "x is negative")
local log <close> = io.open("starts", "a"):write "."
sq.result { twice = 2 * p.x, echo = p.word, flag = p.on, rate = p.x > 1 and p.x or 0 / 0, grid = { { p.x, 0 / 0 } } }
sq.write(sq.out "t.csv", { x = { p.x, 0.1 + 0.2 }, word = { p.word, "NA" }, on = { p.on, false } })
print(p.word)
"""
ENDLESS = """local world = sq.resume(sq.out "state.sq", function()
  local w = sq.world { box = { 9, 9 }, gravity = { 0, -1 } }
  w:enclose()
  w:add_cell { shape = sq.shapes.circle { radius = 1 }, at = { 4, 4 } }
  return w
end)
world:record(sq.out "state.npz", { every = 50 })
world:every(60, function() io.open(sq.out "going", "w"):close() if io.open "enough" then world:stop() end end)
world:run { to = 1e5 }
sq.result { time = world.time }
"""


def test_values_go_in_and_come_back_exactly():
    for word in ["=1+2", "007", "a, \"b\" 'c' $(touch x) é", "--out=x", "x.lua", "nan?"]:
        run = squishy.run(write("-a=b c.lua", ECHO), {"x": np.float64(1) / 3, "word": word, "on": np.True_})
        assert run.results["twice"] == 2 / 3 and run.results["echo"] == word and run.results["flag"] is True
        assert np.isnan(run.results["rate"]) and run.stdout == word + "\n"
        np.testing.assert_equal(run.results["grid"], [[1 / 3, np.nan]])
        assert run.table("t.csv").to_dict("list") == {
            "on": [True, False],
            "word": [word, "NA"],
            "x": [1 / 3, 0.1 + 0.2],
        }
        assert run.params == {"x": 1 / 3, "word": word, "on": True, "seed": 1}
    assert sorted(os.listdir()) == ["-a=b c.lua", "out", "starts"]


def test_a_later_run_leaves_an_earlier_one_its_files():
    first, second = (squishy.run(source=START + ECHO, params={"x": x}) for x in (1, 2))
    assert first.table("t.csv").x[0] == 1 and second.table("t.csv").x[0] == 2
    assert squishy.open(first.folder).results["twice"] == 2
    raises(FileNotFoundError, "t.csv", first.table, "other.csv")
    raises(FileNotFoundError, "not the folder of a run", squishy.open, "out")
    (first.folder / ".result").write_bytes((first.folder / ".result").read_bytes()[:-3])
    raises(squishy.SquishyError, "damaged", squishy.open, first.folder)


def test_runs_that_share_a_folder_never_give_each_others_files():
    first = squishy.run(write("a.lua", ECHO), {"word": "1.10"}, out="a")
    assert first.params["word"] == "1.10"
    second = squishy.run(source=START + 'sq.write(sq.out "u.csv", { u = 1 })', out="a")
    raises(squishy.SquishyError, "a later run", first.table, "t.csv")
    for run in (second, squishy.open("a")):
        raises(FileNotFoundError, "wrote no 't.csv'", run.table, "t.csv")
        assert run.files == ["provenance.lua", "provenance.txt", "u.csv"]


def test_a_run_that_failed_does_not_open_as_a_success():
    for ending, text in {"error 'boom'": "boom", "os.exit(3)": "has not ended"}.items():
        raises(squishy.SquishyError, "", squishy.run, source=START + "sq.result { a = 1 }" + ending, out="a")
        raises(squishy.SquishyError, text, squishy.open, "a")
        assert squishy.open("a", strict=False).results == {"a": 1}


def test_a_failure_has_the_line_of_the_scenario():
    for name in ("a.lua", "long" * 30 + ".lua"):
        error = raises(squishy.SquishyError, '3 | assert(p.x >= 0, "x', squishy.run, write(name, ECHO), {"x": -1})
        assert (error.file, error.line) == (name, 3)
    raises(squishy.SquishyError, "2 | sq.world { bux = 1 }", squishy.run, source=START + "sq.world { bux = 1 }")
    raises(squishy.SquishyError, "ended with status 7", squishy.run, source="os.exit(7)")
    for call in (squishy.run, squishy.sweep):
        raises(squishy.SquishyError, "no parameter 'y'", call, "a.lua", {"y": 1})
        raises(squishy.SquishyError, "no bundled scenario 'hoper'", call, "hoper")
        raises(FileNotFoundError, "'hopper'", call, "hopper.lua")
        raises(ValueError, "name of a parameter", call, "a.lua", {"--out": "x"})
        raises(ValueError, "finite", call, "a.lua", {"x": np.nan})
        raises(TypeError, "NoneType", call, "a.lua", {"x": None})
        raises(TypeError, "either", call, "a.lua", source="")


def test_warnings_of_the_program_are_warnings_of_python():
    with warns("does not call sq.resume"):
        squishy.run(write("a.lua", ECHO), out="a", resume=True)
    with warns("2 of 2 runs gave warnings"):
        squishy.sweep(
            source='io.stderr:write(require "squishy".params().seed and "squishy: warning: so\\n")',
            params={"seed": [1, 2]},
        )


def test_a_bundled_scenario_brings_its_input():
    run = squishy.run("squeeze", {"samples": 2, "n": 16})
    assert run.results["force"].shape == (2,) and "squeeze.apng" in run.files
    error = raises(squishy.SquishyError, "no parameter", squishy.run, "wall_from_file", {"nothing": 1})
    assert (error.folder / "scenario/wall_from_file.csv").exists()


def test_a_sweep_skips_what_it_or_the_shell_has_done():
    subprocess.run(
        [os.environ["SQUISHY_PROGRAM"], "sweep", write("a.lua", ECHO), "x=1", "seed=1:2", "--quiet"], check=True
    )
    table = squishy.sweep("a.lua", {"x": np.linspace(1, 2, 4), "seed": range(1, 3)})
    assert len(table) == len(Path("starts").read_text()) == 8
    assert list(table.x[::2]) == list(np.linspace(1, 2, 4)) and (table.twice == 2 * table.x).all()
    assert table.rate.isna().sum() == 2 and table.flag.dtype == bool and table.grid[7][0, 0] == 2
    assert squishy.open("out/a").drop(columns="grid").equals(table.drop(columns="grid"))
    assert squishy.open(table.folder[7]).params["seed"] == 2
    write("a.lua", ECHO + "-- changed")
    raises(squishy.SquishyError, "another out=, or keep=True", squishy.sweep, "a.lua", {"x": 1, "seed": [1, 3]})
    for _ in range(2):
        with warns("has changed, and 1 finished"):
            squishy.sweep("a.lua", {"x": 1, "seed": [1, 3]}, keep=True)


def test_a_sweep_of_text_never_finds_the_runs_of_other_text():
    words = ["a,b", "1:2", "-x", "007", ""]
    table = squishy.sweep(source=START + ECHO, params={"word": words})
    assert list(table.word) == list(table.echo) == words
    assert list(squishy.sweep(write("a.lua", ECHO), {"word": ["1.10", "1.1"]}).word) == ["1.10", "1.1"]
    for factor in (2, 3):
        table = squishy.sweep(source=START + ECHO.replace("2 *", f"{factor} *"), params={"x": "1:100:log3"})
        assert list(table.twice) == [factor, 10 * factor, 100 * factor]


def test_a_failed_run_of_a_sweep_is_an_error_that_loses_no_other():
    error = raises(squishy.SquishyError, "1 of 2 runs failed", squishy.sweep, write("a.lua", ECHO), {"x": [-1, 1]})
    assert error.line == 3 and list(error.table.status) == ["failed", "ok"]
    with warns("x is negative"):
        assert squishy.sweep("a.lua", {"x": [-1, 1]}, strict=False).twice[1] == 2


def test_a_sweep_goes_to_slurm():
    Path("bin").mkdir()
    for name, text in {
        "sbatch": 'echo "$@" >>said; echo 12',
        "scontrol": "echo MaxArraySize = 99",
        "squeue": "",
    }.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{text}\n")
        Path("bin", name).chmod(0o755)
    with mock.patch.dict(os.environ, PATH=str(Path("bin").absolute())), mock.patch("sys.stderr"):
        table = squishy.sweep(write("a.lua", ECHO), {"x": [1, 2]}, slurm={"time": "1:00", "mem_per_cpu": "2G"})
    assert list(table.status) == ["unfinished"] * 2
    assert "--time=1:00 --mem-per-cpu=2G --array=0-1" in Path("said").read_text()


def interrupted(started, call, *args, **options):
    """Only Python gets the signal, so it must pass it on."""

    def interrupt():
        try:
            wait_for(started)
        finally:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    raises(KeyboardInterrupt, "", call, *args, **options)
    raises(ChildProcessError, "", os.waitpid, -1, os.WNOHANG)


def test_an_interrupt_stops_a_run_which_can_then_go_on():
    interrupted(Path("a/going").exists, squishy.run, write("a.lua", ENDLESS), out="a")
    frames = squishy.open("a", strict=False).frames("state.npz")
    assert [round(frame["time"]) for frame in frames[:2]] == [0, 50] and frames[-1]["vertices"].shape == (32, 2)
    Path("enough").touch()
    assert squishy.run("a.lua", out="a", resume=True).results["time"] > 60


def test_an_interrupt_stops_a_sweep_and_a_fit():
    interrupted(
        Path("out/a/seed=1/going").exists, squishy.sweep, write("a.lua", ENDLESS), {"seed": range(1, 9)}, jobs=2
    )
    assert list(squishy.open("out/a").status) == ["unfinished"] * 8
    slow = (
        START
        + """local a = sq.params { a = 1 }.a
        while a ~= 1 do io.open("going", "w"):close() end
        sq.result { y = a }"""
    )
    interrupted(Path("going").exists, squishy.fit, source=slow, start={"a": 1}, data={"y": 2}, sigma=1, jobs=3)
