import csv
import json
import re
import struct

from support import DATA, Case, on_samples

HERON = DATA / "diderot/heron-2w.evtlog"


def lane_name(number):
    return f"worker {number}" if int(number) else "controller"


class Diderot(Case):
    @on_samples
    def reports_and_figures_are_right(self, root):
        for log in self.each(root, "diderot/*.evtlog"):
            expected = json.loads((log.parent / f"expected/{log.stem}.json").read_text())
            with self.subTest(log):
                report = (log.parent / f"expected/{log.stem}.report.txt").read_text()
                self.assertEqual(self.call("log-analyze", "-log", log).stdout, report)
                stats = self.json("stats", log)
                counts = {(c["of"], c["name"]): c["value"] for c in stats["counts"]}
                times = {(c["lane"], c["kind"]): c["ns"] for c in self.json("buckets", log, "--count", 1)["cells"]}
                self.assertEqual((stats["extent_ns"], stats["capacity"]), (expected["end_ns"], expected["workers"]))
                self.assertEqual({n: v for (of, n), v in counts.items() if of == "events"}, expected["event_counts"])
                for lane in expected["lanes"]:
                    name = lane_name(lane["lane"])
                    for state in ("Waiting", "Running", "Other"):
                        self.assertEqual(times.get((name, state), 0), lane[f"{state.lower()}_ns"])
                    for counter in ("events", "blocks", "starts", "updates", "stabilizes", "dies"):
                        self.assertEqual(counts[name, counter], lane[counter])
                self.assertEqual(bool(stats["warnings"]), bool(re.search("killed|cut|header|clockback", log.name)))

    @on_samples
    def buckets_and_their_colours_are_right(self, root):
        fills = {"red": "255,0,0", "green": "0,128,0", "blue": "0,0,255", "grey": "0,0,0"}
        for table in self.each(root, "diderot/expected/*.csv"):
            stem, quantum = re.fullmatch(r"(.*)\.tq(\d+)", table.stem).groups()
            log = root / f"diderot/{stem}.evtlog"
            rows = list(csv.DictReader(table.read_text().splitlines()))
            cells = self.json("buckets", log, "--every", quantum)["cells"]
            expected = {
                (lane_name(row["lane"]), int(row["bucket"]), state): int(row[f"{state.lower()}_ns"])
                for row in rows
                for state in ("Waiting", "Running", "Other")
                if int(row[f"{state.lower()}_ns"])
            }
            self.assertEqual({(c["lane"], c["bucket"], c["kind"]): c["ns"] for c in cells}, expected)
            svg = self.call("log-analyze", "-log", log, "-svg", "-tq", quantum).stdout
            drawn = re.findall(r'rgb\((.*?)\)" fill-opacity="(.*?)"', svg)
            self.assertEqual(drawn, [(fills[row["colour"]], row["opacity"]) for row in rows])
            if table.with_suffix(".svg").exists():
                self.assertEqual(svg, table.with_suffix(".svg").read_text())

    def altered(self, offset, value):
        data = bytearray(HERON.read_bytes())
        data[offset : offset + len(value)] = value
        return self.write("altered.evtlog", bytes(data))

    def test_a_wrong_field_is_named(self):
        cases = [(0, b"Y", "magic"), (8, b"\2", "version 2.0.0"), (12, b"\7", "header size is 7")]
        cases += [(16, b" ", "record size is 32"), (21, b"\1", "buffer size is 256"), (120, b"\11", "lane 9")]
        cases += [(64, b"\5", "timestamp kind 5"), (112, struct.pack("<I", 10**9), "limit")]
        for offset, value, words in cases:
            self.refused(words, "log-analyze", "-log", self.altered(offset, value))
            self.refused(words, "stats", self.altered(offset, value))
        self.assertEqual(self.json("stats", self.altered(9, b"\1"))["warnings"], [])

    def test_of_joined_logs_the_first_is_read(self):
        stats = self.json("stats", self.write("joined", HERON.read_bytes() * 2))
        self.warns("another log is joined on here", stats)
        self.assertEqual(stats["kinds"], self.json("stats", HERON)["kinds"])

    def test_shares_leave_out_the_controller(self):
        stats = self.json("stats", HERON)
        covered = sum(lane["covered_ns"] for lane in stats["lanes"] if lane["name"] != "controller")
        self.assertAlmostEqual(sum(kind["share"] for kind in stats["kinds"]), covered / (2 * stats["extent_ns"]))

    def test_a_partial_buffer_is_counted(self):
        self.warns("2424 bytes, with 8 whole records", self.json("stats", DATA / "diderot/escape-4w-cut.evtlog"))

    def test_the_old_flags_keep_their_statuses(self):
        for flags in (["-tq", "0"], ["-tq", "1.9"], ["-tq", "-5"], ["-tq"], ["-x"]):
            self.refused("usage", "log-analyze", "-log", HERON, *flags)
        self.refused("usage", "log-analyze", "-h", status=0)

    def test_lock_step_programs_count_other_as_work(self):
        stats = self.json("stats", DATA / "diderot/circle-2w-norun.evtlog")
        self.assertEqual({k["name"]: k["class"] for k in stats["kinds"]}, {"Other": "work", "Waiting": "wait"})
        self.assertIn("lock-step", stats["notes"][0])
