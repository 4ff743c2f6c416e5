"""`squishy run` and `squishy sweep`."""

import itertools
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ._errors import warn
from ._folders import Run, note_leftovers, read_sweep
from ._process import WARNING, Job, execute
from ._progress import Bar
from ._scenario import PathLike, Scenario, options, settings


def fresh_folder(name: str) -> Path:
    """The first of out/NAME-1, out/NAME-2 and so on that is free, so that an earlier Run keeps its files."""
    Path("out").mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = Path("out", f"{name}-{number}")
        try:
            folder.mkdir()
            break
        except FileExistsError:
            continue
    return folder


def run(
    scenario: PathLike | None = None,
    params: Mapping[str, Any] | None = None,
    *,
    source: str | None = None,
    out: PathLike | None = None,
    threads: int | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Run:
    """Runs a scenario once. It is a file, the bare name of a bundled one, or Lua text given as `source`.

    Its files go into `out`, which is by default a new folder out/NAME-1, out/NAME-2 and so on.
    """
    script, words = Scenario(scenario, source), settings(params)
    if resume and out is None:
        raise TypeError("resume=True needs out=, the folder of the run to go on with")
    folder = fresh_folder(script.name) if out is None else Path(out)
    if not resume:
        note_leftovers(folder)
    script.place(folder)
    with Bar(progress) as bar:
        words += options(out=folder, threads=threads, resume=resume, quiet=not bar.on)
        job = Job(["run", script.word, *words], script.source, bar=bar, echo=True)
        execute([job])
    advice, said, reason = job.sort_errors()
    if said := re.sub(r"(?m)^wrote .*\n?", "", said):
        print(said.rstrip("\n"), file=sys.stderr)
    for message in advice:
        warn(message)
    if reason:
        raise script.failure(reason, folder)
    return Run(folder, "".join(job.printed))


def slurm_options(slurm: bool | Mapping[str, Any]) -> list[str]:
    if isinstance(slurm, bool):
        return options(slurm=slurm)
    own = {name: value for name, value in slurm.items() if name in ("partition", "time", "account")}
    others = options(**{name.replace("_", "-"): value for name, value in slurm.items() if name not in own})
    return ["--slurm", *options(**own), *(f"--sbatch={option}" for option in others)]


def pass_on_advice(table: pd.DataFrame) -> None:
    """One warning for all the runs of a sweep that gave any."""
    found = []
    for folder in table["folder"][table["status"] == "ok"]:
        if (path := Path(folder, "stderr.txt")).exists():
            lines = path.read_text("utf8", "replace").split("\n")
            found += [f"{folder}: {line.removeprefix(WARNING)}" for line in lines if line.startswith(WARNING)][:1]
    if found:
        warn(f"{len(found)} of {len(table)} runs gave warnings; the first, in {found[0]}")


def sweep(
    scenario: PathLike | None = None,
    params: Mapping[str, Any] | None = None,
    *,
    source: str | None = None,
    out: PathLike | None = None,
    jobs: int | None = None,
    threads: int | None = None,
    slurm: bool | Mapping[str, Any] = False,
    strict: bool = True,
    keep: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Runs every combination of the values in `params`, and returns a row for each run.

    Runs that have finished in `out` (by default out/NAME) are not done again. If any run fails, the others
    still finish; then it raises SquishyError or, with `strict=False`, warns.

    It is an error if the scenario or an input has changed since those runs, unless `keep=True`.

    `slurm` is True, or sbatch's options, as in {"time": "4:00:00", "mem": "2G"}. The call then returns once
    the runs are submitted, and `squishy.open` reads them later.
    """
    script, words = Scenario(scenario, source), settings(params, swept=True) + slurm_options(slurm)
    script.need_file()
    folder = Path("out", script.name) if out is None else Path(out)
    script.place(folder)
    with Bar(progress) as bar:
        job = Job(["sweep", script.word, *words, *options(out=folder, jobs=jobs, threads=threads, keep=keep)], bar=bar)
        execute([job])
    advice, said, reason = job.sort_errors()
    for message in advice:
        warn(message)
    runs_failed = job.status == 1 and job.said[-1:] != [] and job.said[-1].startswith("the first failure, in ")
    if reason and not runs_failed:
        raise script.failure(reason, folder)
    if slurm is not False:
        print(said, file=sys.stderr)
    table = read_sweep(folder)
    pass_on_advice(table)
    if runs_failed:
        failed = table[table["status"] == "failed"]
        first = failed.iloc[0]
        before = f"{len(failed)} of {len(table)} runs failed; the first, in {first['folder']}:\n"
        error = script.failure(first["message"], Path(first["folder"]), before)
        error.table = table
        if strict:
            raise error
        warn(str(error))
    return table
