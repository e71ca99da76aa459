#!/usr/bin/env python3
"""Measures laneview against baselines and peers in one run, and prints each figure beside its target.

    bench.py BUILD quick|full [SECTION...]

Inputs are generated into BUILD/bench-data and kept. Real samples and the peers' scripts are taken from
$LANEVIEW_SHARED (default ../shared); what is absent is skipped. $LANEVIEW_RELEASE names the build folder
of an earlier release, with its `laneview` and `frames`, to take turns with. It needs a display: `make bench` uses Xvfb.
"""

import json
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import IO, Any

BUILD = Path(sys.argv[1]).resolve()
FULL = sys.argv[2] == "full"
DATA = BUILD / "bench-data"
SHARED = Path(os.environ.get("LANEVIEW_SHARED", "../shared")).resolve()
LANEVIEW = BUILD / "laneview"
MILLION = 1_000_000
LARGE = (100 if FULL else 10) * MILLION
SHAPE = (10 if FULL else 2) * MILLION

Command = Sequence[str | Path]
Figures = dict[str, float]


@dataclass
class Cost:
    seconds: float
    megabytes: float
    cores: float  # how many were busy, on average


def run_once(command: Command, stdin: IO[bytes] | None = None) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=DATA)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        raise RuntimeError(f"{command} failed")
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6, (usage.ru_utime + usage.ru_stime) / seconds)


def race(*commands: Command, runs: int = 5) -> list[Cost]:
    """Runs the commands in turn, forwards and backwards, so that all meet the same machine. One round warms the cache."""
    rounds = [[run_once(command) for command in commands[:: (-1) ** n]][:: (-1) ** n] for n in range(runs + 1)][1:]
    return [Cost(*(statistics.median(field) for field in zip(*map(astuple, costs)))) for costs in zip(*rounds)]


def figures_of(command: Command) -> Figures:
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    pairs = [line.split() for line in lines]
    return {pair[0]: float(pair[1]) for pair in pairs if len(pair) == 2 and "_" in pair[0] and pair[0][0].isalpha()}


def windows(*cases: tuple[str, Path], runs: int = 3) -> list[Figures]:
    rounds = [
        [figures_of([BUILD / "frames", mode, str(time.monotonic_ns()), path]) for mode, path in cases]
        for _ in range(runs)
    ]
    return [
        {key: statistics.median(run[key] for run in case if key in run) for key in case[0]} for case in zip(*rounds)
    ]


def show(what: str, ours: float, baseline: float, unit: str, at_most: float = 0, faster: float = 0) -> None:
    ratio = baseline / ours if faster else ours / baseline
    target = f"at least {faster:g} x faster" if faster else f"at most {at_most:g} x"
    verdict = "ok" if (ratio >= faster if faster else ratio <= at_most) else "MISSED"
    print(f"{what:<58}{ours:>9.4g} /{baseline:>8.4g} {unit:<3}{ratio:>9.3g} x  {target:<22}{verdict}", flush=True)


def made(name: str, command: Command) -> Path:
    path = DATA / name
    if not path.exists():
        with open(DATA / "partial", "wb") as out:
            subprocess.run(command, stdout=out, check=True)
        (DATA / "partial").rename(path)
    return path


def pool(rows: int, shape: str = "plain") -> Path:
    return made(f"pool-{shape}-{rows}.dat", [BUILD / "generate", "pool", str(rows), shape])


def generated(sort: str, events: int) -> Path:
    return made(f"{sort}-{events}.json", [BUILD / "generate", sort, str(events)])


def unpacked(name: str) -> Path:
    folder = DATA / name
    folder.mkdir(exist_ok=True)
    for source in (SHARED / "samples/large" / name).iterdir():
        made(f"{name}/{source.name.removesuffix('.zst')}", ["zstd", "-dcf", source])
    return folder


def render(path: Path) -> Command:
    return [LANEVIEW, "render", path, "--size", "1920x1080", "-o", "out.png"]


def run(*arguments: str | Path) -> Command:
    return [LANEVIEW, *arguments]


def wc(path: Path) -> Command:
    return ["wc", "-l", path]


def present(what: str, found: object) -> bool:
    if not found:
        print(f"skipped: {what} is not here")
    return bool(found)


def load() -> None:
    small, large = pool(LARGE // 10), pool(LARGE)
    tenth, tenth_wc, whole, whole_wc, explain = race(
        render(small), wc(small), render(large), wc(large), [LANEVIEW, "explain", large], runs=3
    )
    ten, ten_wc = (tenth, tenth_wc) if FULL else (whole, whole_wc)
    show("10 M rows to a PNG / wc -l", ten.seconds, ten_wc.seconds, "s", 10)
    if FULL:
        show("100 M rows to a PNG / wc -l", whole.seconds, whole_wc.seconds, "s", 2)
    show("peak memory / 16 B an interval + 64 MB", whole.megabytes, 16 * LARGE / 1e6 + 64, "MB", 1)
    show("time / that of a tenth of the rows", whole.seconds, tenth.seconds, "s", 11)
    show("memory / that of a tenth of the rows", whole.megabytes, tenth.megabytes, "MB", 11)
    show("explain / load and render", explain.seconds, whole.seconds, "s", 2.5)


def frames() -> None:
    small, large = pool(100_000), pool(LARGE)
    small_start, large_start = windows(("quit", small), ("quit", large), runs=5)
    few, many = windows(("tour", small), ("tour", large))
    frame = many["frame_p95_ms"]
    show("first frame with bars / that of 100 k rows", large_start["first_ms"], small_start["first_ms"], "ms", 1.5)
    show("95% frame / that of 100 k rows", frame, few["frame_p95_ms"], "ms", 1.5)
    show("95% frame / bare quad and swap", frame, many["bare_median_ms"], "ms", 1.8)
    show("95% frame while loading / after", many["loading_p95_ms"], frame, "ms", 4)
    show("95% frame, all panels at work / that of 100 k rows", many["panels_p95_ms"], few["panels_p95_ms"], "ms", 1.5)
    show("95% frame, all panels at work / bare quad and swap", many["panels_p95_ms"], many["bare_median_ms"], "ms", 4)
    show("95% frame with the details too / without", many["pane_p95_ms"], many["panels_p95_ms"], "ms", 1.2)
    show("from a selection to its details, the slowest of 20 / 100 ms", many["filling_max_ms"], 100, "ms", 1)
    for key, what in (("path_p95_ms", "with the critical path"), ("tree_p95_ms", "of the call tree")):
        show(f"95% frame {what} / that of 100 k rows", many[key], few[key], "ms", 1.5)
        show(f"95% frame {what} / bare quad and swap", many[key], many["bare_median_ms"], "ms", 4)
    show("longest frame during search and selection / 95% frame", many["searching_max_ms"], frame, "ms", 10)
    show("quitting mid-load / 95% frame", large_start["quit_ms"], frame, "ms", 10)
    show("hit test / median frame", many["hit_ms"], many["frame_median_ms"], "ms", 0.01)
    print(f"the exact frame once the view is still: {many['settling_max_ms']:.0f} ms")
    print(f"frames drawn by an idle window: {many['idle_frames']:.0f}")


def release() -> None:
    old = Path(os.environ.get("LANEVIEW_RELEASE", "")).resolve()
    if not present("$LANEVIEW_RELEASE", (old / "laneview").is_file() and (old / "frames").is_file()):
        return
    large, trace = pool(LARGE), made(f"chrome-{SHAPE}.json", [BUILD / "generate", "chrome", str(SHAPE)])
    jobs: dict[str, Command] = {
        "threadpool rows to a PNG": render(large),
        "explain on them": [LANEVIEW, "explain", large],
        "JSON events to a PNG": render(trace),
        "B/E pairs to a PNG": render(generated("pairs", SHAPE)),
        "PyTorch events to a PNG": render(generated("kineto", SHAPE // 2)),
        "tasks to a PNG": render(made(f"thread_info-{SHAPE}.dat", [BUILD / "generate", "tasks", str(SHAPE)])),
        "64 files to a PNG": render(ranks_folder(64, 4 * SHAPE // 64)),
    }
    if (BUILD / "generate_otf2").exists():
        jobs["OTF2 to a PNG"] = render(otf2_archive(f"otf2-{SHAPE // 4}", SHAPE // 4))
    for name, command in jobs.items():
        ours, theirs = race(command, [old / "laneview", *command[1:]], runs=9)
        show(f"{name} / the release", ours.seconds, theirs.seconds, "s", 1.05)
        show("its memory / the release's", ours.megabytes, theirs.megabytes, "MB", 1.05)
    tours = [
        [figures_of([build / "frames", "tour", str(time.monotonic_ns()), large]) for build in (BUILD, old)]
        for _ in range(3)
    ]
    for key in ("frame_median_ms", "frame_p95_ms", "panels_p95_ms"):
        now, then = (statistics.median(tour[key] for tour in side) for side in zip(*tours))
        show(f"{key} / the release", now, then, "ms", 1.05)


def shapes() -> None:
    names = ["one-lane", "random", "bursts", "names", "lanes"]
    paths = [pool(SHAPE, shape) for shape in ["plain", *names]]
    packed = made(f"pool-plain-{SHAPE}.dat.zst", ["zstd", "-c", paths[0]])
    plain, *loads, ours, test = race(*map(render, paths), render(packed), ["zstd", "-t", packed])
    plain_frames, *tours = windows(*(("tour", path) for path in paths), runs=1)
    for name, cost, tour in zip(names, loads, tours):
        show(f"{name}: load / plain", cost.seconds, plain.seconds, "s", 3)
        limit = 10 if name == "lanes" else 3
        show(f"{name}: 95% frame / plain", tour["frame_p95_ms"], plain_frames["frame_p95_ms"], "ms", limit)
    show("zstd: load / longer of zstd -t and plain", ours.seconds, max(test.seconds, plain.seconds), "s", 1.3)


def written(name: str, events: Iterator[dict[str, str | int]]) -> Path:
    """An event at a time, since a child's peak memory is reported as no less than that of this script."""
    path = DATA / name
    if not path.exists():
        with open(DATA / "partial", "w") as out:
            out.writelines((",\n" if index else "[") + json.dumps(event) for index, event in enumerate(events))
            out.write("]")
        (DATA / "partial").rename(path)
    return path


def steps_folder(steps: int) -> Path:
    folder = DATA / f"steps-{steps}"
    folder.mkdir(exist_ok=True)
    header = "# map_function thread_id chunk_size tic toc\n# {'num_threads': 2, 'cpufreq': 1000000000}\n"
    for step in range(steps):
        (folder / f"threadpool_info-step{step}.dat").write_text(header + "a 0 1 100 200\na 1 1 100 180\na -1 2 90 210\n")
    return folder


def short_threads(steps: int) -> Iterator[dict[str, str | int]]:
    for step in range(steps):
        yield dict(ph="X", name="step", pid=1, tid=1, ts=100 * step, dur=90)
        for thread in range(4):
            yield dict(ph="X", name="work", pid=1, tid=2 + 4 * step + thread, ts=100 * step + 5, dur=50 + thread)


def deep_stacks(depth: int, stacks: int) -> Iterator[dict[str, str | int]]:
    for stack in range(stacks):
        for level in range(depth):
            yield dict(ph="X", name=f"f{level % 7}", pid=1, tid=1, ts=3 * depth * stack + level, dur=2 * (depth - level))


def ring(ranks: int, steps: int) -> Path:
    return made(f"ring-{ranks}x{steps}.json", [BUILD / "generate", "ring", str(ranks), str(steps)])


def growth() -> None:
    jobs: dict[str, Callable[[int], Command]] = {
        "stats --steps, 3,000 steps": lambda n: [LANEVIEW, "stats", "--steps", steps_folder(300 * n)],
        "balance --iteration, 30,000 steps of new threads": lambda n: [
            LANEVIEW, "balance", "--iteration", "step", "--csv", written(f"short-{n}.json", short_threads(3000 * n))
        ],
        "explain, stacks 1,000 deep": lambda n: [LANEVIEW, "explain", written(f"deep-{n}.json", deep_stacks(100 * n, 1000))],
        "explain, 6,400 ranks": lambda n: [LANEVIEW, "explain", ring(640 * n, 20)],
    }
    for name, job in jobs.items():
        small, large = race(job(1), job(10))
        show(f"{name} / a tenth", large.seconds, small.seconds, "s", 12)


def swift() -> None:
    if not present("the shared folder", SHARED.is_dir()):
        return
    dump, step = unpacked("swift-512threads") / "threadpool_info-step1.dat", unpacked("swift-8ranks")
    reports = sorted(step.glob("mpiuse*"))
    matcher: Command = ["/usr/bin/python3", SHARED / "peers/match_mpireports.py", *reports]
    ours, theirs, whole, lone = race(
        [LANEVIEW, "match-mpireports", *reports], matcher, render(step), render(dump), runs=15
    )
    show("match-mpireports / match_mpireports.py", ours.seconds, theirs.seconds, "s", faster=10)
    show("swift-8ranks / swift-512threads, rendered", whole.seconds, lone.seconds, "s", 3)
    arrows, plain = windows(("tour", step), ("plain-tour", step))
    show("swift-8ranks: 95% frame with messages / without", arrows["frame_p95_ms"], plain["frame_p95_ms"], "ms", 2)
    imports = subprocess.run(["/usr/bin/python3", "-c", "import matplotlib, tkinter"], capture_output=True)
    if present("matplotlib with Tk", not imports.returncode):
        start, tour = windows(("start", dump), ("tour", dump))
        old = figures_of(["/usr/bin/python3", "-B", SHARED / "peers/time_iplot.py", dump])
        show("complete picture / iplot_threadpool.py", start["complete_ms"] / 1e3, old["first_picture_s"], "s", faster=50)
        show("a pan / iplot_threadpool.py", tour["pan_median_ms"], old["one_pan_s"] * 1e3, "ms", faster=30)


def diderot() -> None:
    log = made("diderot.evtlog", [BUILD / "generate", "diderot", str(16 * MILLION)])
    ours, count = race([LANEVIEW, "log-analyze", "-log", log], wc(log))
    show("log-analyze, 16 M events / wc -l", ours.seconds, count.seconds, "s", 10)
    show("its memory / the old tool's published figure", ours.megabytes, 248, "MB", 1)


def threadscope_seconds(log: Path) -> float:
    """It never exits, so it counts as loaded once it has used no CPU for a second; that second is not counted."""
    start = busy = time.perf_counter()
    child = subprocess.Popen(["threadscope", log], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    used = 0
    while time.perf_counter() - busy < 1:
        time.sleep(0.02)
        now = sum(map(int, Path(f"/proc/{child.pid}/stat").read_text().split()[13:15]))
        if now > used + 1:
            used, busy = now, time.perf_counter()
    child.send_signal(signal.SIGKILL)
    child.wait()
    return busy - start


def ghc() -> None:
    log = made("ghc.eventlog", [BUILD / "generate", "ghc", str(6 * MILLION)])
    ours, count = race([LANEVIEW, "ghc-events-analyze", "--totals", log], wc(log))
    show("ghc-events-analyze --totals, 6 M events / wc -l", ours.seconds, count.seconds, "s", 50)
    show("its memory / the file's size", ours.megabytes, log.stat().st_size / 1e6, "MB", 2)
    if present("ThreadScope or the shared folder", shutil.which("threadscope") and SHARED.is_dir()):
        real = unpacked("ghc") / "medium.eventlog"
        theirs = statistics.median(threadscope_seconds(real) for _ in range(3))
        (rendered,) = race([LANEVIEW, "render", real, "-o", "out.png"])
        show("the large GHC sample rendered / loaded by ThreadScope", rendered.seconds, theirs, "s", faster=10)


def tau() -> None:
    few, many = (made(f"tau-{n}.ppk", [BUILD / "generate", "tau", str(n)]) for n in (1000, 10000))
    small, large = race([LANEVIEW, "balance", few], [LANEVIEW, "balance", many])
    show("balance, 10,000 ranks / 1,000", large.seconds, small.seconds, "s", 11)
    real = SHARED / "samples/public/tau/justtime.ppk"
    if present("justtime.ppk", real.exists()):
        ours, test = race([LANEVIEW, "balance", real], ["gzip", "-t", real], runs=15)
        show("balance on justtime.ppk / gzip -t", ours.seconds, test.seconds, "s", 3)


def chrome() -> None:
    trace = made(f"chrome-{SHAPE}.json", [BUILD / "generate", "chrome", str(SHAPE)])
    ours, count = race(render(trace), wc(trace), runs=3)
    show(f"{SHAPE // MILLION} M JSON events to a PNG / wc -l", ours.seconds, count.seconds, "s", 5)
    show("its memory / the file's size", ours.megabytes, trace.stat().st_size / 1e6, "MB", 1)


def pytorch() -> None:
    events = (5 if FULL else 1) * MILLION
    trace = made(f"kineto-{events}.json", [BUILD / "generate", "kineto", str(events)])
    ours, count, explain, stats = race(render(trace), wc(trace), run("explain", trace), run("stats", trace), runs=3)
    megabytes = trace.stat().st_size / 1e6
    show(f"a PyTorch trace of {megabytes:,.0f} MB to a PNG / wc -l", ours.seconds, count.seconds, "s", 25)
    show("its memory, with all args / the file's size", ours.megabytes, megabytes, "MB", 0.5)
    show("explain / load and render", explain.seconds, ours.seconds, "s", 2.5)
    show("stats / load and render", stats.seconds, ours.seconds, "s", 3)


def compare() -> None:
    traces = {"threadpool rows": [pool(SHAPE), pool(SHAPE, "bursts")], "ranks": [ring(640 * n, 20) for n in (9, 10)]}
    for name, paths in traces.items():
        both, old, new = race([LANEVIEW, "compare", *paths], *(run("explain", path) for path in paths))
        show(f"compare, {name} / explain on both", both.seconds, old.seconds + new.seconds, "s", 1.2)


def otf2_archive(name: str, messages: int, *options: str) -> Path:
    anchor = DATA / name / "traces.otf2"
    if not anchor.exists():
        subprocess.run([BUILD / "generate_otf2", anchor.parent, str(messages), *options], check=True)
    return anchor


def otf2() -> None:
    if not present("libotf2 with otf2-print", (BUILD / "generate_otf2").exists() and shutil.which("otf2-print")):
        return
    anchor = otf2_archive("otf2", 500_000)
    ours, silent, explain = race(render(anchor), ["otf2-print", "--silent", anchor], [LANEVIEW, "explain", anchor])
    show("explain, 1 M spans, 500 k messages / load and render", explain.seconds, ours.seconds, "s", 2.5)
    show("OTF2, 1 M spans, 500 k messages / otf2-print --silent", ours.seconds, silent.seconds, "s", 3)
    if present("ViTE", Path("/usr/bin/vite").exists()):
        ours, theirs = race(render(anchor), ["/usr/bin/vite", "-f", anchor, "-e", "vite.svg"], runs=3)
        (DATA / "vite.svg").unlink(missing_ok=True)
        show("the same / vite -e", ours.seconds, theirs.seconds, "s", faster=10)


def perfetto() -> None:
    ours, text = race(render(made(f"pairs-{SHAPE}.pftrace", [BUILD / "generate", "perfetto", str(SHAPE)])), render(generated("pairs", SHAPE)))
    show("Perfetto's track events / the same in JSON", ours.seconds, text.seconds, "s", 1)
    show("peak memory / 24 B an interval + 64 MB", ours.megabytes, 24 * SHAPE / 2e6 + 64, "MB", 1)


def database() -> None:
    """An export of Nsight Systems: half of its rows are launches on four threads, and half their kernels."""
    if not present("sqlite3", shutil.which("sqlite3")):
        return
    path = DATA / f"nsys-{SHAPE}.sqlite"
    tables = {
        "CUPTI_ACTIVITY_KIND_RUNTIME": {
            "start": "value * 5000", "end": "value * 5000 + 2000 + value * 7919 % 1000",
            "globalTid": "(1 << 24) + 1 + value % 4", "correlationId": "value", "nameId": "0",
        },
        "CUPTI_ACTIVITY_KIND_KERNEL": {
            "start": "value * 5000 + 4000", "end": "value * 5000 + 9000 + value * 104729 % 9000", "globalPid": "1 << 24",
            "correlationId": "value", "deviceId": "0", "streamId": "7 + value % 4", "shortName": "1 + value % 50",
            "demangledName": "1 + value % 50", **{side + axis: "8" for side in ("grid", "block") for axis in "XYZ"},
        },
    }
    script = ["CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value)", "INSERT INTO StringIds VALUES (0, 'cudaLaunchKernel')"]
    script.append("INSERT INTO StringIds SELECT value, 'kernel_' || value FROM generate_series(1, 50)")
    for table, columns in tables.items():
        values = ", ".join(f'{value} AS "{column}"' for column, value in columns.items())
        script.append(f"CREATE TABLE {table} AS SELECT {values} FROM generate_series(1, {SHAPE // 2})")
    if not path.exists():
        (DATA / "partial").unlink(missing_ok=True)
        subprocess.run(["sqlite3", DATA / "partial", ";".join(script)], check=True)
        (DATA / "partial").rename(path)
    sums = {table: ", ".join(f'max("{column}")' for column in columns) for table, columns in tables.items()}
    ours, scan = race(render(path), ["sqlite3", path, ";".join(f"SELECT {sums[table]} FROM {table}" for table in sums)], runs=3)
    show("Nsight's rows to a PNG / sqlite3 scanning the columns", ours.seconds, scan.seconds, "s", 1.5)
    show("peak memory / 24 B an interval + 64 MB", ours.megabytes, 24 * SHAPE / 1e6 + 64, "MB", 1)


def ranks_folder(ranks: int, rows: int) -> Path:
    folder = DATA / f"ranks-{ranks}x{rows}"
    folder.mkdir(exist_ok=True)
    for rank in range(ranks):
        path = folder / f"threadpool_info-rank{rank}-step1.dat"
        if not path.exists():
            shutil.copyfile(pool(rows, "one-lane" if rows < 1000 else "plain"), path)
    return folder


def on_cores(count: int, command: Command) -> Command:
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:count])), *command]


def side_by_side(command: Command) -> Command:
    """The command on each of two cores at once. Virtual cores slow each other even where nothing is shared."""
    first, second = sorted(os.sched_getaffinity(0))[:2]
    return ["sh", "-c", f'taskset -c {first} "$@" & taskset -c {second} "$@" && wait $!', "sh", *command]


def cores() -> None:
    available = len(os.sched_getaffinity(0))
    if not present("a second core", available > 1):
        return
    inputs = {
        "threadpool": pool(LARGE),
        "tasks": made(f"thread_info-{SHAPE}.dat", [BUILD / "generate", "tasks", str(SHAPE)]),
        "Chrome JSON": made(f"chrome-{SHAPE}.json", [BUILD / "generate", "chrome", str(SHAPE)]),
        "B/E pairs": generated("pairs", 2 * SHAPE),
        "PyTorch": generated("kineto", SHAPE // 2),
        "64 files": ranks_folder(64, 4 * SHAPE // 64),
    }
    if (BUILD / "generate_otf2").exists():
        inputs["OTF2"] = otf2_archive(f"otf2-{SHAPE // 4}", SHAPE // 4)
    for name, path in inputs.items():
        load_alone = run("list", path, "--to", "1ns")
        pair, one, two, *more = race(side_by_side(load_alone), *(on_cores(n, load_alone) for n in sorted({1, 2, available})), runs=7)
        print(f"{name}: two cores give {one.seconds / two.seconds:.3g} x, and two separate loads {2 * one.seconds / pair.seconds:.3g} x")
        show("its load on two cores / half of two separate loads", two.seconds, pair.seconds / 2, "s", faster=0.95)
        if more:
            print(f"on {available} cores: {more[0].seconds:.3g} s, {one.seconds / more[0].seconds:.3g} x faster")
        show("its CPU time while the other core idles / 3%", 100 * (2 - two.cores) / two.cores, 3, "%", 1)
    rows = pool(SHAPE, "one-lane")
    late = made(f"late-{SHAPE}.dat", ["sed", "1000{h;d};$G", rows])
    ordered, disordered = race(render(rows), render(late), runs=3)
    show("memory with one row out of order / in order", disordered.megabytes, ordered.megabytes, "MB", 1.2)
    tiny = run("stats", "--steps", steps_folder(1000))
    hogs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(available)]
    try:
        free, one = race(tiny, on_cores(1, tiny))
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    show("1,000 tiny dumps on a busy machine / on one of its cores", free.seconds, one.seconds, "s", 1.1)


def pack() -> None:
    small, large, packed = pool(100_000), pool(LARGE), DATA / "large.lanes"
    packing, loading = race(run("pack", large, "-o", packed), render(large), runs=3)
    show("pack / load and render", packing.seconds, loading.seconds, "s", 1.3)
    show("its memory / 512 MB", packing.megabytes, 512, "MB", 1)
    show("bytes an interval / 12", packed.stat().st_size / LARGE, 12, "B", 1)
    picture, small_picture, stats, small_stats = race(render(packed), render(small), run("stats", packed), run("stats", small))
    show("packed, to a PNG / a dump of 100 k rows", picture.seconds, small_picture.seconds, "s", 2)
    show("packed, stats / a dump of 100 k rows", stats.seconds, small_stats.seconds, "s", 2)
    edges = DATA / "edges.lanes"
    with subprocess.Popen([BUILD / "generate", "flows", str(20 * MILLION)], stdout=subprocess.PIPE) as events:
        run_once(run("pack", "-", "-o", edges), events.stdout)
    picture, small_picture = race(render(edges), render(small))
    show("5 M messages and counter values, to a PNG / 100 k rows", picture.seconds, small_picture.seconds, "s", 2)
    show("its memory / 150 MB", picture.megabytes, 150, "MB", 1)
    window, small_window = windows(("start", edges), ("start", small))
    show("their first frame / that of 100 k rows", window["first_ms"], small_window["first_ms"], "ms", 2)


def query() -> None:
    packed, tenth, stored = DATA / "large.lanes", DATA / "ten.lanes", DATA / "ten.sqlite"
    for command in run("pack", pool(LARGE), "-o", packed), run("pack", pool(10 * MILLION), "-o", tenth), run("export", tenth, "-o", stored):
        run_once(command)
    narrow = "SELECT * FROM intervals WHERE lane = 'thread 7' AND start_ns BETWEEN 500000000 AND 501000000"
    ours, stats = race(run("query", packed, "--sql", narrow), run("stats", packed), runs=15)
    show("one lane and one millisecond, packed / stats", ours.seconds, stats.seconds, "s", 2)
    if present("sqlite3", shutil.which("sqlite3")):
        grouped = "SELECT kind, count(*), sum(duration_ns) FROM intervals GROUP BY kind"
        ours, theirs = race(run("query", tenth, "--sql", grouped), ["sqlite3", stored, grouped], runs=3)
        show("GROUP BY kind over 10 M / sqlite3 on the exported file", ours.seconds, theirs.seconds, "s", 1)
        show("its memory / 200 MB", ours.megabytes, 200, "MB", 1)
    stored.unlink()


def billion() -> None:
    rows, packed = 10 * LARGE, DATA / "huge.lanes"
    with subprocess.Popen([BUILD / "generate", "pool", str(rows), "rare"], stdout=subprocess.PIPE) as source:
        packing = run_once(run("pack", "-", "-o", packed), source.stdout)
    show(f"memory to pack {rows // MILLION:,} M rows from a pipe / 1 GB", packing.megabytes, 1000, "MB", 1)
    limit: Command = ["prlimit", f"--data={10**9}"]
    few, many = (figures_of([*limit, BUILD / "frames", "tour", str(time.monotonic_ns()), path]) for path in (pool(100_000), packed))
    show("first frame with bars, with 1 GB of heap / 1 s", many["first_ms"], 1000, "ms", 1)
    show("95% frame / that of 100 k rows", many["frame_p95_ms"], few["frame_p95_ms"], "ms", 1.5)
    first_hits: Command = ["sh", "-c", '"$0" list "$1" --kinds rewait | head -1000', LANEVIEW, packed]
    opening, rare, common = race(*([*limit, *job] for job in (render(packed), run("list", packed, "--kinds", "restart"), first_hits)))
    show("all 15,000 hits of a rare name / opening to a PNG", rare.seconds, opening.seconds, "s", 2)
    show("the first 1,000 hits of a common one / the same", common.seconds, opening.seconds, "s", 2)
    (window,) = windows(("search", packed), runs=1)
    show("in the window: all hits of the rare name / the same", window["rare_all_ms"], 1000 * opening.seconds, "ms", 2)
    show("the first hit of the common one / the same", window["common_first_ms"], 1000 * opening.seconds, "ms", 2)
    print(f"all of those: {window['common_all_ms']:,.0f} ms")
    (ours,) = race([*limit, *run("explain", packed)], runs=3)
    print(f"explain with 1 GB of heap: {ours.seconds:.3g} s")
    packed.unlink()  # two such files do not stay in the page cache, so the release's comes afterwards
    old = Path(os.environ.get("LANEVIEW_RELEASE", "")).resolve() / "laneview"
    if present("$LANEVIEW_RELEASE", old.is_file()):
        with subprocess.Popen([BUILD / "generate", "pool", str(rows), "rare"], stdout=subprocess.PIPE) as source:
            run_once([old, "pack", "-", "-o", packed], source.stdout)
        (theirs,) = race([*limit, old, "explain", packed], runs=1)
        show("that / the release's", ours.seconds, theirs.seconds, "s", faster=4)
        packed.unlink()


def packed_ring(ranks: int, steps: int) -> Path:
    run_once([BUILD / "generate_packed", str(ranks), str(steps), f"ring-{ranks}x{steps}.lanes"])
    return DATA / f"ring-{ranks}x{steps}.lanes"


def scale() -> None:
    ranks = LARGE // 100
    few, many = packed_ring(ranks // 10, 2), packed_ring(ranks, 2)
    for name, job in ("to a PNG", render), ("explain", lambda path: run("explain", path)):
        small, large = race(job(few), job(many), runs=1)
        show(f"{ranks:,} ranks, packed: {name} / a tenth", large.seconds, small.seconds, "s", 12)
        print(f"its memory: {large.megabytes:,.0f} MB")
    window, usual = windows(("lanes", many), ("lanes", pool(SHAPE, "lanes")), runs=1)
    show("their 95% frame, page by page / that of 4,096 lanes", window["scrolling_p95_ms"], usual["scrolling_p95_ms"], "ms", 1.5)
    print(f"with all in view: {window['moving_p95_ms']:.0f} ms in motion, and {window['still_max_ms']:.0f} ms for the exact frame")
    rings = [packed_ring(1000, LARGE // part) for part in (10_000, 1000)]
    small, large = (run_once(["prlimit", f"--data={2 * 10**9}", *run("explain", ring)]) for ring in rings)
    show(f"explain on {LARGE // MILLION} M messages, with 2 GB of heap / a tenth", large.seconds, small.seconds, "s", 12)
    rings[1].unlink()


def remote() -> None:
    packed, count = DATA / "large.lanes", DATA / "relayed"
    run_once(run("pack", pool(LARGE), "-o", packed))
    relay = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("relay.py")), str(count)])
    runs = [figures_of([BUILD / "frames", "far", str(time.monotonic_ns()), f"host:{packed}", relay, LANEVIEW]) for _ in range(3)]
    names = "first_ms", "key_median_ms", "key_max_ms", "held_median_ms"
    first, key, slowest, held = (statistics.median(each[name] for each in runs) for name in names)
    show("first picture over 50 ms and 20 Mbit/s / 2 s", first, 2000, "ms", 1)
    show("from a key to the settled frame / 250 ms", key, 250, "ms", 1)
    show("the same after keys were held for 5 s / 250 ms", held, 250, "ms", 1)
    show("the slowest of nine such keys / 250 ms", slowest, 250, "ms", 1)
    print(f"bytes a frame: {int(count.read_text()) / runs[-1]['far_frames']:,.0f}")


def follow() -> None:
    inputs = {
        f"{LARGE // MILLION} M threadpool rows": pool(LARGE),
        f"{SHAPE // MILLION} M tasks": made(f"thread_info-{SHAPE}.dat", [BUILD / "generate", "tasks", str(SHAPE)]),
        f"{SHAPE // MILLION} M JSON events": made(f"chrome-{SHAPE}.json", [BUILD / "generate", "chrome", str(SHAPE)]),
        "1 M PyTorch events": made(f"kineto-{MILLION}.json", [BUILD / "generate", "kineto", str(MILLION)]),
        "16 M Diderot events": made("diderot.evtlog", [BUILD / "generate", "diderot", str(16 * MILLION)]),
        "6 M GHC events": made("ghc.eventlog", [BUILD / "generate", "ghc", str(6 * MILLION)]),
    }
    for name, path in inputs.items():
        growing = shutil.copyfile(path, DATA / "growing")
        lag = figures_of([BUILD / "frames", "follow", "0", growing, "9"])
        show(f"new rows on screen after {name} / 0.5 s", lag["lag_median_ms"], 500, "ms", 1)
        growing.unlink()


def run_by(ranks: int, *arguments: str | Path) -> tuple[Cost, float]:
    """What it costs at one core a rank, and the CPU time of the rank that needs most."""
    (DATA / "mpi.lanes").unlink(missing_ok=True)
    placing = ["--map-by", "core:OVERSUBSCRIBE", "--bind-to", "core:overload-allowed"]
    timed = ["sh", "-c", '"$@" && times >"times.$OMPI_COMM_WORLD_RANK"', "sh"]
    cost = run_once(["mpirun", "--allow-run-as-root", "-n", str(ranks), *placing, *timed, BUILD / "laneview-mpi", *arguments])
    times = (re.findall(r"(\d+)m([\d.]+)s", (DATA / f"times.{rank}").read_text()) for rank in range(ranks))
    return cost, max(sum(60 * int(minutes) + float(seconds) for minutes, seconds in each) for each in times)


def share_report(command: str, source: Path, runs: int) -> None:
    rounds = [[run_by(ranks, command, source)[0] for ranks in (1, 2)] for _ in range(runs)]
    one, two = (statistics.median(cost.seconds for cost in costs) for costs in zip(*rounds))
    show(f"{command} by two MPI ranks / by one", two, one, "s", faster=1.6)
    show("most memory of eight / that of one", run_by(8, command, source)[0].megabytes, rounds[0][0].megabytes, "MB", 0.25)


def swift_run(ranks: int, tasks: int) -> Path:
    folder = DATA / f"run-{ranks}x{tasks}"
    if not folder.exists():
        (DATA / "partial-run").mkdir(exist_ok=True)
        subprocess.run([BUILD / "generate", "run", str(ranks), str(tasks), DATA / "partial-run"], check=True)
        (DATA / "partial-run").rename(folder)
    return folder


def mpi() -> None:
    if not present("Open MPI", (BUILD / "laneview-mpi").exists() and shutil.which("ompi_info")):
        return
    tasks = 4000 if FULL else 2000
    folder = swift_run(4096, tasks)
    counts = 1, 2, 4, 8
    rounds = [[run_by(ranks, "pack", folder, "-o", "mpi.lanes") for ranks in counts] for _ in range(3)]
    by_count = list(zip(*rounds))
    wall = [statistics.median(cost.seconds for cost, _ in runs) for runs in by_count]
    memory = [statistics.median(cost.megabytes for cost, _ in runs) for runs in by_count]
    cpu = [statistics.median(seconds for _, seconds in runs) for runs in by_count]
    show("a run of 4,096 ranks, packed by two MPI ranks / by one", wall[1], wall[0], "s", faster=1.6)
    print(f"its input: {sum(path.stat().st_size for path in folder.iterdir()) / 1e6:,.0f} MB")
    for ranks, megabytes, seconds in list(zip(counts, memory, cpu))[1:]:
        show(f"most memory of {ranks} ranks / that of one, over {ranks}", megabytes, memory[0] / ranks, "MB", 1.35)
        show(f"most CPU time of {ranks} ranks / that of one, over {ranks}", seconds, cpu[0] / ranks, "s", 1.35)
    share_report("stats", folder, runs=3)
    share_report("explain", swift_run(512, tasks), runs=1)
    if (BUILD / "generate_otf2").exists():
        share_report("explain", otf2_archive(f"otf2-meeting-{SHAPE // 2}", SHAPE // 2, "meeting"), runs=1)


def recorded_times(recorder: Command, command: Command) -> tuple[float, float]:
    """How long the command itself runs, and how long the recorder goes on after it."""
    timer = 'start=$EPOCHREALTIME; "$@" >/dev/null; echo $start $EPOCHREALTIME'
    environment = os.environ | {"LC_ALL": "C", "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    result = subprocess.run([*recorder, "bash", "-c", timer, "bash", *command], capture_output=True, check=True, cwd=DATA, env=environment)
    start, end = map(float, result.stdout.split())
    return end - start, time.time() - end


def race_recorders(recorders: dict[str, Command], command: Command, runs: int) -> dict[str, tuple[float, float]]:
    names = list(recorders)
    rounds = [{name: recorded_times(recorders[name], command) for name in names[:: (-1) ** n]} for n in range(runs)]
    return {name: (statistics.median(r[name][0] for r in rounds), statistics.median(r[name][1] for r in rounds)) for name in names}


def compiled(source: Path, compiler: str = "gcc -pthread") -> Path:
    subprocess.run([*compiler.split(), "-O2", "-g", "-D_GNU_SOURCE", source, "-o", DATA / source.stem, "-lm"], check=True)
    return DATA / source.stem


def sample_program(case: dict[str, str]) -> Command:
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(case["ranks"])] if "ranks" in case else []
    return [*launcher, compiled(SHARED / "samples/programs" / case["source"], case["build"])]


def show_forecast(what: str, measured_s: float, forecasts_ns: Sequence[float], run_s: float) -> None:
    """It is right within 10%, or 4% of the run."""
    right = all(abs(each / 1e9 - measured_s) <= max(0.1 * abs(measured_s), 0.04 * run_s) for each in forecasts_ns)
    print(f"  {what:<34}{measured_s * 1e3:>9.0f}{''.join(f'{each / 1e6:>9.0f}' for each in forecasts_ns):<18}  {'ok' if right else 'MISSED'}", flush=True)


def check_forecasts(command: Command, case: dict[str, Any]) -> None:
    def report(*arguments: str) -> dict[str, Any]:
        return dict(json.loads(subprocess.run(run(*arguments, "--json"), capture_output=True, check=True, cwd=DATA).stdout))

    slow, ways = [*command, "slow"], ["perf.lanes", "signals.lanes"]
    two, one, *variants = race(on_cores(2, slow), on_cores(1, slow), *(on_cores(2, [*command, name]) for name in case["variants"]), runs=3)
    gains = {name: two.seconds - cost.seconds for name, cost in zip(case["variants"], variants)}
    for name, count, perf_events in (ways[0], 2, 1), (ways[1], 2, 0), ("one.lanes", 1, 1):
        run_once(on_cores(count, ["env", f"LANEVIEW_PERF_EVENTS={perf_events}", *run("record", "-o", name, "--", *slow)]))
    results = [report("explain", way) for way in ways]
    causes: list[dict[str, Any]] = [next((c for c in r["causes"] if c["gain_ns"] > 0.05 * r["elapsed_ns"]), {"type": None, "gain_ns": 0}) for r in results]
    found = {f"{cause['type']} in {cause['kind']}" if cause["type"] else "no cause" for cause in causes}
    right = found == {f"{case['type']} in {case['function']}" if case["type"] else "no cause"}
    print(f"{case['source']}: {', '.join(sorted(found))}: {'ok' if right else 'MISSED'}")
    if "fixed" in gains:
        show_forecast("gain of the fix", gains["fixed"], [cause["gain_ns"] for cause in causes], two.seconds)
    if "faster" in gains:
        forecasts = [report("whatif", way, "--faster", f"^{case['function']}$=2")["gain_ns"] for way in ways]
        show_forecast("gain if it is twice as fast", gains["faster"], forecasts, two.seconds)
    show_forecast("time on one core, from two", one.seconds, [report("whatif", way, "--cores", "1")["predicted_ns"] for way in ways], 0)
    show_forecast("time on two cores, from one", two.seconds, [report("whatif", "one.lanes", "--cores", "2")["predicted_ns"]], 0)


def forecasts() -> None:
    if not present("a second core", len(os.sched_getaffinity(0)) > 1):
        return
    print(f"{'ms: measured; foreseen with perf events, and without':>63}")
    producers = {"source": "producers.c", "type": "serial", "function": "consume", "variants": ["faster"]}
    check_forecasts([compiled(Path(__file__).resolve().parents[1] / "programs/producers.c")], producers)
    if present("the sample programs", SHARED.is_dir()):
        for case in json.loads((SHARED / "samples/programs/cases.json").read_text()):
            check_forecasts(sample_program(case), case)


def record() -> None:
    ours = run("record", "-o", "recorded.lanes", "--")
    recorders: dict[str, Command] = {"bare": [], "record": ours, "record, no perf events": ["env", "LANEVIEW_PERF_EVENTS=0", *ours]}
    peer: Command = ["perf", "record", "-q", "-N", "-F", "250", "--call-graph", "dwarf", "--switch-events", "-o", "perf.data", "--"]
    if present("perf", shutil.which("perf") and not subprocess.run([*peer, "true"], capture_output=True, cwd=DATA).returncode):
        recorders["perf record"] = peer
    programs = SHARED / "samples/programs"
    if present("the sample programs", programs.is_dir()):
        times = []
        for case in json.loads((programs / "cases.json").read_text()):
            times.append(race_recorders(recorders, [*sample_program(case), "slow"], 5 if FULL else 3))
        for name in list(recorders)[1:]:
            show(f"{name}: the median program / bare", statistics.median(t[name][0] / t["bare"][0] for t in times), 1, "", 1.02)
            show(f"{name}: written after its end", statistics.median(t[name][1] for t in times), 0.3, "s", 1)
    guest = compiled(Path(__file__).resolve().parents[1] / "programs/guest.c")
    locks = race_recorders({"bare": [], "record": ours}, [guest, "locks"], 5)
    show("40 M uncontended locks / bare", locks["record"][0], locks["bare"][0], "s", 3)
    show("their recording / 20 MB", (DATA / "recorded.lanes").stat().st_size / 1e6, 20, "MB", 1)
    short, long = ([str(guest), "rounds", str(rounds)] for rounds in (1000, 10000))
    first, second = (race_recorders({"record": ours}, command, 3)["record"] for command in (short, long))
    show("ten times as long a run: its time", second[0], first[0], "s", 10.2)
    show("the same: written after its end", second[1], first[1], "s", 10)
    small, large = (run_once([*ours, *command]) for command in (short, long))
    show("the same: peak memory", large.megabytes, small.megabytes, "MB", 1.2)


SECTIONS: list[Callable[[], None]] = [
    load, frames, release, shapes, growth, swift, diderot, ghc, tau, chrome, pytorch, compare, otf2, perfetto, database,
    cores, pack, query, billion, scale, remote, follow, mpi, record, forecasts,
]

if __name__ == "__main__":
    DATA.mkdir(exist_ok=True)
    print(f"{LARGE // MILLION} M rows, other shapes {SHAPE // MILLION} M, on {len(os.sched_getaffinity(0))} cores")
    for section in SECTIONS:
        if len(sys.argv) == 3 or section.__name__ in sys.argv[3:]:
            print(f"\n{section.__name__}")
            start = time.monotonic()
            section()
            print(f"({time.monotonic() - start:.0f} s)", flush=True)
