"""laneview tree, and the filters of list and messages."""

import csv
import json
from collections import Counter

from support import DATA, RANKS, Case, on_samples

US = 1000
INPUTS = ("swift/[bc]*", "chrome/*.json", "ghc/[mp]ar*.eventlog", "diderot/escape-4w.evtlog", "pytorch/*.gz", "bazel/*.gz", "tau/[grwx]*.ppk")


class Tree(Case):
    def calls(self, solve=30):
        first = [("main", 0, 100), ("solve", 10, 10 + solve), ("copy", 12, 17), ("write", 60, 90), ("copy", 70, 80)]
        events = [dict(ph="X", name=n, pid=1, tid=1, ts=a, dur=b - a) for n, a, b in first]
        events += [dict(ph="X", name=n, pid=1, tid=2, ts=a, dur=b - a) for n, a, b in [("main", 0, 50), ("solve", 5, 15)]]
        return self.write(f"calls-{solve}.json", json.dumps(events))

    def nodes(self, *arguments):
        return {"/".join(node["path"]): node for node in self.json("tree", *arguments)["nodes"]}

    def test_from_the_top_down_with_the_spread_over_threads(self):
        nodes = self.nodes(self.calls())
        self.assertEqual(
            [(path, n["count"], n["total_ns"] // US, n["self_ns"] // US) for path, n in nodes.items()],
            [("main", 2, 150, 80), ("main/solve", 2, 40, 35), ("main/solve/copy", 1, 5, 5), ("main/write", 1, 30, 20), ("main/write/copy", 1, 10, 10)],
        )
        self.assertEqual([nodes["main/solve"][key] for key in ("threads", "min_thread_ns", "max_thread_ns", "max_thread")], [2, 10 * US, 30 * US, "thread 1"])

    def test_inverted(self):
        nodes = self.nodes(self.calls(), "--inverted")
        self.assertEqual({path: n["total_ns"] // US for path, n in nodes.items() if path.startswith("copy")},
                         {"copy": 15, "copy/write": 10, "copy/write/main": 10, "copy/solve": 5, "copy/solve/main": 5})

    def test_a_range_lanes_and_kinds(self):
        self.assertEqual({p: n["self_ns"] // US for p, n in self.nodes(self.calls(), "--to", "15us", "--lanes", "1").items()}, {"main": 10, "main/solve": 2, "main/solve/copy": 3})
        self.assertEqual({p: n["self_ns"] // US for p, n in self.nodes(self.calls(), "--kinds", "main|copy").items()}, {"main": 80, "main/copy": 15})

    def test_against_another_run(self):
        nodes = self.nodes(self.calls(45), "--against", self.calls())
        self.assertEqual({p: n["change_ns"] // US for p, n in nodes.items() if n["change_ns"]}, {"main/solve": 15})

    def test_folded_stacks_and_pictures_keep_names_text(self):
        self.call("tree", self.chrome([("a;b\n<c>", 1, 0, 10), ("d", 1, 2, 5)]), "-o", "x.folded")
        lines = (self.tmp / "x.folded").read_text().splitlines()
        self.assertEqual([(line.count(";"), line.split()[-1]) for line in lines], [(0, "7000"), (1, "3000")])
        self.call("tree", "trace.json", "-o", "x.svg")
        self.assertIn("&lt;c&gt;", (self.tmp / "x.svg").read_text())

    @on_samples
    def self_times_equal_those_of_stats(self, root):
        for path in (path for pattern in INPUTS for path in sorted(root.glob(pattern))):
            stats = self.json("stats", path)
            repeated = {timer["name"] for timer in stats.get("timers", []) if timer["duplicate"]}
            kinds = {kind["name"]: kind["self_ns"] for kind in stats["kinds"] if kind["self_ns"] and kind["name"] not in repeated}
            own = Counter()
            for node in self.json("tree", path)["nodes"]:
                own[node["path"][-1]] += node["self_ns"]
            if stats.get("extent_ns", 0) is not None:
                self.assertEqual(+own, kinds, path)


class Filters(Case):
    def listed(self, *options):
        events = [dict(ph="X", name="read", pid=1, tid=1, ts=10 * n, dur=n, args={"file name": f'a"{n}.h', "bytes": n}) for n in range(1, 6)]
        return self.json("list", self.write("args.json", json.dumps(events)), *options)["intervals"]

    def test_longer_and_where(self):
        self.assertEqual(len(self.listed("--longer", "3us")), 2)
        self.assertEqual([i["start_ns"] for i in self.listed("--where", "file name=[234]", "--where", "BYTES=^[^3]", "--longer", "2us")], [30 * US])
        self.assertEqual(self.listed("--where", "absent=."), [])
        self.refused("expected an argument's name", "list", RANKS, "--where", "x", status=2)

    def test_args_are_added_only_on_request(self):
        self.assertEqual(list(self.listed()[0]), ["lane", "kind", "start_ns", "end_ns"])
        self.assertEqual(self.listed("--args")[0]["args"], {"file name": 'a"1.h', "bytes": 1})
        rows = csv.DictReader(self.call("list", "args.json", "--args", "--csv").stdout.splitlines())
        self.assertEqual(next(rows)["args"], 'file name=a"1.h; bytes=1')
        self.assertIn("chunk size", self.json("list", DATA / "swift/blast-1thread/threadpool_info-step5.dat", "--args")["intervals"][0]["args"])

    def test_subtype(self):
        (own,) = [row for row in self.json("messages", RANKS)["subtypes"] if row["subtype"] == "xv"]
        result = self.json("messages", RANKS, "--subtype", "^xv$")
        self.assertEqual((result["subtypes"], result["matched"]), ([own], own["count"]))
        self.warns("no message matches", self.json("messages", RANKS, "--subtype", "typo"))
