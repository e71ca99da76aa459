import re
import shlex
import struct
from xml.etree import ElementTree

from support import DATA, SHARED, Case, on_samples, tsv

# Rows whose figures rightly differ from the old tool's, with the defect (docs/old-tools.md) that explains it.
# Under defect 5 a figure can only grow: what the old tool dropped is clipped and counted.
UNFINISHED = 5
DIFFERENT = {
    "unbalanced": (UNFINISHED, "twice|never-stopped"),
    "killed": (UNFINISHED, "whole-run|step [012]"),
    "testlog-part": (UNFINISHED, r"GC|\d+"),
    "mandelbrot-mmc-2011-06-14": (UNFINISHED, "[23]"),
    "parallelTest": (UNFINISHED, r"\d+"),
    "spans--subscript-window": (UNFINISHED, ".*"),
    "windows--window": (UNFINISHED, r".*\d"),
    "windows-edge": (UNFINISHED, "frame"),
    "windows-edge--window": (UNFINISHED, ".*"),
}
VISIBLE = str.maketrans({"\t": "␉", "\n": "␊"})  # defect 10


def cases(root):
    table = root / "ghc/expected/cases.tsv"
    for name, log, flags, *_ in tsv(table)[1:]:
        if (table.parent / name).is_dir() and name != "badutf8":  # defect 4: the old tool read a third of it
            flags = [str(root / "ghc" / flag) if flag.endswith(".script") else flag for flag in shlex.split(flags)]
            yield name, root / "ghc" / log, flags, table.parent / name


def totals_of(text):
    return [(name.rstrip(), int(ns)) for name, ns in re.findall(r"^(.*?) +(\d+)ns +[\d.]+s$", text, re.M)]


def rows_of(path):
    """The old tool's results in the order of the timed report, as (kind, name, total, cells)."""
    rows = []
    for kind, number, name, total, _, cells in (row for row in tsv(path) if not row[0].startswith("#")):
        name = re.sub(r"\\(.)", lambda m: {"t": "\t", "n": "\n"}.get(m[1], m[1]), name)
        order = (["gc", "user", "thread"].index(kind), name * (kind == "user"), int(number or 0))
        shares = {int(b): float(share) for b, share in (cell.split("=") for cell in cells.split())}
        rows.append((order, kind, (name.translate(VISIBLE) or number * (kind == "thread")) if kind != "gc" else "GC", int(total), shares))
    return [row[1:] for row in sorted(rows)]


class Ghc(Case):
    @on_samples
    def event_counts_equal_the_library_s(self, root):
        for log in self.each(root, "ghc/*.eventlog"):
            expected = dict(tsv(log.parent / f"expected/{log.stem}.counts.tsv"))
            stats = self.json("stats", log)
            counts = {(c["of"], c["name"]): c["value"] for c in stats["counts"]}
            with self.subTest(log):
                if log.stem == "badutf8":
                    self.assertEqual(stats["facts"]["events"], 598)
                    self.warns("invalid UTF-8", stats)
                    continue
                self.assertEqual(stats["facts"]["events"], int(expected["events"]))
                self.assertEqual(stats["facts"]["declared_types"], int(expected["declared_types"]))
                self.assertEqual(stats["extent_ns"], int(expected.get("max_time_ns", 0)) - int(expected.get("min_time_ns", 0)))
                skipped = sum(v for (of, name), v in counts.items() if of == "events" and name.startswith("type "))
                for key, value in expected.items():
                    family, _, name = key.partition(".")
                    if family == "cap":
                        self.assertEqual(counts["no cap" if name == "none" else f"cap {name}", "events"], int(value))
                    elif family == "kind":
                        skipped -= int(value) - counts.get(("events", name), 0)
                        self.assertIn(counts.get(("events", name)), (int(value), None), name)
                self.assertEqual(skipped, 0)

    def compare_totals(self, name, expected):
        ours = (self.tmp / expected.name).read_text()
        corrected = expected.with_name(expected.name.replace("totals.txt", "corrected.tsv"))
        if name not in DIFFERENT and name != "unicode" and not corrected.exists():
            return self.assertEqual(sorted(ours.splitlines()), sorted(expected.read_text().splitlines()))
        rows = rows_of(expected.with_name(expected.name.replace("totals.txt", "rows.tsv")))
        fixes = {(row[1], int(row[2])): int(row[3]) for row in tsv(corrected)[1:]} if corrected.exists() else {}
        wanted = sorted((n.rstrip(), fixes.get((n, total), total)) for _, n, total, _ in rows)  # defect 2
        found = sorted(row for row in totals_of(ours) if row[0] != "TOTAL" and row != ("GC", 0))
        free = re.compile(DIFFERENT.get(name, (0, "(?!)"))[1])
        self.assertEqual(*([row for row in side if not free.fullmatch(row[0])] for side in (found, wanted)))
        for label in {row[0] for row in wanted}:
            self.assertGreaterEqual(*(sum(ns for n, ns in side if n == label) for side in (found, wanted)))

    def compare_buckets(self, name, expected):
        lines = (self.tmp / expected.name.replace("rows.tsv", "timed.txt")).read_text().splitlines()
        lines = [line for line in lines if line not in ("", "USER EVENTS", "THREAD EVENTS", "GC") and line.strip() != "GC"]
        corrected = expected.with_name(expected.name.replace("rows.tsv", "corrected.tsv")).exists()
        free = re.compile(DIFFERENT.get(name, (0, "(?!)"))[1])
        for kind, label, _, shares in rows_of(expected):
            while not lines[0].startswith(label + " "):
                self.assertIn(name, DIFFERENT, (label, lines.pop(0)))
            values = [float(value) for value in lines.pop(0)[len(label) :].split()]
            if free.fullmatch(label) or (corrected and kind == "user") or name == "killed":  # defects 5, 2 and 3
                continue
            self.assertEqual(len(values), max(shares) + 1, label)
            for bucket, value in enumerate(values):
                self.assertAlmostEqual(value, shares.get(bucket, 0), delta=0.00501, msg=label)

    @on_samples
    def totals_and_buckets_equal_the_old_tool_s(self, root):
        for name, log, flags, folder in cases(root):
            with self.subTest(name):
                self.call("ghc-events-analyze", *flags, log)
                for expected in self.each(folder, "*.totals.txt"):
                    self.compare_totals(name, expected)
                for expected in self.each(folder, "*.rows.tsv"):
                    self.compare_buckets(name, expected)

    def test_each_collection_has_its_own_statistics(self):
        """They are read here from the events of type 53 themselves, of which there is one for each collection."""
        path = DATA / "ghc/overlap.eventlog"
        listed = self.json("list", path, "--lanes", "^GC$", "--args")["intervals"]
        events = re.findall(rb"\x00\x35(\x00{3}.{5})\x00{4}(\x00[\x00\x01].{8})", path.read_bytes(), re.S)
        self.assertEqual([(row["args"]["generation"], row["args"]["bytes copied"]) for row in listed], [struct.unpack(">HQ", figures) for _, figures in sorted(events)])
        self.assertTrue(listed and all(row["args"]["pause (ns)"] == row["end_ns"] - row["start_ns"] for row in listed))

    def test_windows_hold_what_crosses_their_edges(self):
        log = DATA / "ghc/windows-edge.eventlog"
        result = self.call("ghc-events-analyze", "--totals", "--window", "frame", log)
        self.assertEqual(result.stdout, "".join(f"Generated windows-edge.{n}.totals.txt using default script\n" for n in range(3)))
        self.assertIn("unfinished", result.stderr)
        for number in range(2):
            rows = tsv(DATA / f"ghc/expected/windows-edge--window/windows-edge.{number}.rows.tsv")
            zero = self.json("stats", log)["facts"]["first_event_ns"]
            start, end = (f"{int(row[1]) - zero}ns" for row in rows[:2])
            lanes = self.json("stats", log, "--from", start, "--to", end)["lanes"]
            expected = {lane["name"].removeprefix("thread "): lane["covered_ns"] for lane in lanes if lane["role"] == "summary" and lane["intervals"]}
            del expected["frame"]
            found = dict(totals_of((self.tmp / f"windows-edge.{number}.totals.txt").read_text()))
            self.assertEqual({name: found[name] for name in expected}, expected)

    def test_all_three_files_are_the_default(self):
        result = self.call("ghc-events-analyze", "-b", 50, "--ms", DATA / "ghc/unicode.eventlog")
        self.assertEqual(re.findall(r"unicode\.(\S+)", result.stdout), ["totals.txt", "timed.svg", "timed.txt"])
        texts = [element.text for element in ElementTree.parse(self.tmp / "unicode.timed.svg").iter() if element.tag.endswith("text")]
        self.assertTrue({"GC", "USER EVENTS", "0.0ms"} <= set(texts) and any("<" in text for text in texts))

    def test_a_script_is_never_written_over(self):
        script = self.write("overlap.totals.txt", "GC\n")
        self.refused("is an input", "ghc-events-analyze", DATA / "ghc/overlap.eventlog", "--script-totals", script)
        self.assertEqual(script.read_text(), "GC\n")

    def test_errors_have_status_1(self):
        log = DATA / "ghc/spans.eventlog"
        self.refused("line 2, column 5", "ghc-events-analyze", "--totals", "--script-timed", self.write("s", "GC\nall by"), log)
        self.refused("--buckets 0", "ghc-events-analyze", "-b", 0, log)
        self.refused("header", "ghc-events-analyze", self.write("x.eventlog", log.read_bytes()[:500]))
        self.assertEqual(list(self.tmp.glob("*.txt")), [])

    def test_the_timeline_has_capabilities_and_summaries(self):
        stats = self.json("stats", DATA / "ghc/spans.eventlog")
        roles = {lane["name"]: lane["role"] for lane in stats["lanes"]}
        self.assertEqual([name for name, role in roles.items() if role == "thread"], ["cap 0", "cap 1"])
        self.assertTrue({"GC", "solve", "request [2]", "worker-0:6"} <= set(roles))
        kinds = {kind["name"]: kind["total_ns"] for kind in stats["kinds"]}
        self.assertEqual((kinds["worker-0:6"], kinds["GC"] + kinds["GC idle"], stats["warnings"]), (13329074, 20360765, []))

    def test_unknown_and_longer_events_are_counted_and_the_environment_is_kept_out(self):
        types = {1: 8, 2: 10, 18: 14, 31: 0xFFFF, 999: 3}
        header = b"".join(b"etb\0" + struct.pack(">HHQ", t, size, 0) + b"ete\0" for t, size in types.items())
        events = struct.pack(">HQII", 1, 100, 7, 0) + struct.pack(">HQ3x", 999, 150) + struct.pack(">HQIHI", 2, 300, 7, 5, 0)
        events += struct.pack(">HQH4x", 31, 300, 15) + b"KEY=secret\0"
        block = struct.pack(">HQIQH", 18, 0, 24 + len(events), 0, 0)
        log = self.write("made.eventlog", b"hdrbhetb" + header + b"hetehdredatb" + block + events + b"\xff\xff")
        stats = self.json("stats", log)
        self.warns("unknown type or form were skipped: 1", stats)
        self.warns("without their tail: 1", stats)
        self.assertEqual(stats["kinds"][0]["total_ns"], 200)
        self.assertNotIn("secret", str(stats) + self.call("export", log, "-o", "-").stdout)
