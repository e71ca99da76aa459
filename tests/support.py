"""What the tests of the command line and the window share."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LANEVIEW_BUILD", ROOT / "build"))
LANEVIEW = BUILD / "laneview"
# A sanitiser's report gets a status of its own. fontconfig never frees its settings.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=97"
os.environ["XDG_STATE_HOME"] = "/dev/null"  # so that no list of recent traces can be written
os.environ["LSAN_OPTIONS"] = f"print_suppressions=0:suppressions={ROOT / 'tests/leaks.txt'}"
DATA = ROOT / "tests/data"
SHARED = Path(os.environ.get("LANEVIEW_SHARED", ROOT.parent / "shared")) / "samples"
POOL = DATA / "swift/blast-2threads/threadpool_info-step5.dat"
RANKS = DATA / "swift/blast-2ranks"
HEADER = "# map_function thread_id chunk_size tic toc\n# {'num_threads': %d, 'cpufreq': 1000000000}\n"


def on_samples(check):
    """Makes two tests of check(self, root): one on the project's data and one on the larger shared sets."""

    class Pair:
        def __set_name__(self, owner, name):
            def own(self):
                check(self, DATA)

            def shared(self):
                if not SHARED.is_dir():
                    self.skipTest("the shared samples are absent")
                for root in (SHARED / "recorded", SHARED / "public"):
                    check(self, root)

            setattr(owner, f"test_{name}", own)
            setattr(owner, f"test_{name}_shared", shared)

    return Pair()


def tsv(path):
    return [line.split("\t") for line in Path(path).read_text().splitlines()]


def by_name(rows):
    return {row["name"]: row for row in rows}


class Case(unittest.TestCase):
    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.tmp = Path(folder.name)
        self.program = os.environ.get("LANEVIEW_PROGRAM", LANEVIEW)
        self.matches = Counter()
        self.addCleanup(lambda: self.assertEqual([pattern for pattern, n in self.matches.items() if not n], []))

    def each(self, folder, pattern):
        """The matching files. The test fails if the pattern matched nothing in any folder that it was tried on."""
        paths = sorted(folder.glob(pattern))
        self.matches[pattern] += len(paths)
        return paths

    def samples(self, *patterns):
        """The sanitised program gets only the project's own, and a quarter of the archives, which are slow to open."""
        plain = self.program == str(LANEVIEW)
        roots = [DATA, SHARED / "recorded", SHARED / "public"] if plain else [DATA]
        paths = sorted({path for root in roots for pattern in patterns for path in root.glob(pattern)})
        return [path for i, path in enumerate(paths) if plain or path.suffix != ".otf2" or i % 4 == 0]

    def call(self, *arguments, status=0, **options):
        options.setdefault("cwd", self.tmp)
        # The sanitisers need more address space than a test's limits leave.
        program = LANEVIEW if "preexec_fn" in options else self.program
        result = subprocess.run([program, *map(str, arguments)], capture_output=True, timeout=120, **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        self.assertEqual(result.returncode, status, f"{arguments}: {result.stderr}")
        return result

    def run_limited(self, *arguments, preexec_fn):
        """What the plain program says on standard error, whether it succeeds or not."""
        command = [LANEVIEW, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, preexec_fn=preexec_fn).stderr

    def json(self, *arguments, **options):
        return json.loads(self.call(*arguments, "--json", **options).stdout)

    def refused(self, words, *arguments, status=1, **options):
        self.assertIn(words, self.call(*arguments, status=status, **options).stderr)

    def warns(self, words, result):
        self.assertTrue(any(words in warning for warning in result["warnings"]), result["warnings"])

    def write(self, name, content):
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def dump(self, threads, rows, name="pool.dat"):
        """A threadpool dump of (name, thread, start_ns, end_ns)."""
        lines = (f"{n} {t} 1 {10**9 + a} {10**9 + b}\n" for n, t, a, b in rows)
        return self.write(name, HEADER % threads + "".join(lines))

    def chrome(self, spans, more=()):
        """A Chrome trace of (name, pid, start_us, end_us)."""
        events = [dict(ph="X", name=n, pid=p, tid=p, ts=a, dur=b - a) for n, p, a, b in spans]
        return self.write("trace.json", json.dumps(events + list(more)))

    def gain(self, path, *options):
        return self.json("whatif", path, *options)["gain_ns"]

    def threads(self, *lanes):
        """One process; each lane is a list of (name, start_ms, end_ms)."""
        spans = [dict(ph="X", name=n, pid=1, tid=t, ts=a * 1000, dur=(b - a) * 1000) for t, lane in enumerate(lanes) for n, a, b in lane]
        return self.chrome([], spans)

    def shim(self, name):
        """The setting with which a program meets the system of tests/shims/NAME.c."""
        library = self.tmp / f"{name}.so"
        subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, ROOT / f"tests/shims/{name}.c", "-ldl"], check=True)
        return {"LD_PRELOAD": str(library)}

    def needs_otf2(self):
        if "-DHAVE_OTF2" not in (BUILD / "flags").read_text():
            self.skipTest("built without libotf2")

    def pixels(self, path):
        """A picture as its width and a list of RGB rows, through ImageMagick."""
        data = subprocess.run(["convert", path, "-depth", "8", "ppm:-"], capture_output=True, check=True).stdout
        _, size, _, body = data.split(b"\n", 3)
        width = int(size.split()[0])
        return width, [body[at : at + 3 * width] for at in range(0, len(body), 3 * width)]


def wait_for_output(child, folder, *inputs):
    """Until the process has written something in the folder. The file may have no name yet."""
    while child.poll() is None:
        for link in Path(f"/proc/{child.pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                target = link.readlink()
                if target.parent == folder and target not in inputs and link.stat().st_size:
                    return
        time.sleep(0.002)
