"""Chrome trace JSON, OTF2, and export."""

import gzip
import json
import shutil
import subprocess

from support import BUILD, DATA, POOL, RANKS, Case, by_name, on_samples


def totals(kinds):
    return {kind["name"]: {"count": kind["count"], "total_ns": kind["total_ns"]} for kind in kinds}


class Chrome(Case):
    def compare(self, path, expected):
        stats = self.json("stats", path)
        threads = [lane for lane in stats["lanes"] if lane["role"] == "thread"]
        found = dict(lanes=len(threads), spans=sum(lane["intervals"] for lane in threads), extent_ns=stats["extent_ns"])
        found.update(stats["facts"], names=totals(stats["kinds"]), async_names=totals(stats["summary_kinds"]))
        self.assertEqual(found, {"async_names": {}, **expected}, path)

    def test_awkward_files_give_their_expected_values(self):
        for name, expected in json.loads((DATA / "awkward/expected.json").read_text()).items():
            self.compare(DATA / "awkward" / name, expected)
        self.assertIn("copy queue", by_name(self.json("stats", DATA / "awkward/string-ids.json")["lanes"]))

    @on_samples
    def recorded_files_give_their_expected_values(self, root):
        for path in self.each(root, "chrome/*.json"):
            self.compare(path, json.loads((path.parent / "expected" / path.name).read_text()))

    def test_self_time_leaves_out_children_even_of_the_same_extent(self):
        events = [dict(ph=ph, name=name, ts=ts) for ph, name, ts in [("B", "a", 0), ("B", "b", 2), ("B", "c", 2), ("E", "c", 5), ("E", "b", 5), ("E", "a", 9)]]
        kinds = self.json("stats", self.chrome([], events))["kinds"]
        self.assertEqual({kind["name"]: kind["self_ns"] for kind in kinds}, {"a": 6000, "b": 0, "c": 3000})

    def test_odd_but_legal_text_is_read(self):
        text = '\ufeff{"x":{"traceEvents":"]}\\""},,"traceEvents" : [,{,"args":{"name":["}"]},"n\\u0061me2":1,"name":"\\ud83d\\ude00\\n",'
        text += '"ph":"X","ts":"1e1","dur":2.5E-1,},\r\n,{}],"more":[1,{}]}'
        result = self.json("list", self.write("odd.json", text))
        self.assertEqual((result["intervals"], result["warnings"]), ([dict(lane="thread 0", kind="😀\n", start_ns=0, end_ns=250)], []))

    def test_damage_costs_only_the_damaged_events(self):
        lines = [f'{{"ph":"X","name":"f","ts":{i},"dur":1}},\n' for i in range(10)]
        lines[3] = lines[3][:20] + "\n"
        stats = self.json("stats", self.write("cut.json", "[\n" + "".join(lines)[:-9]))
        self.assertEqual(stats["kinds"][0]["count"], 8)
        self.warns("not valid JSON", stats)
        self.warns("cut short", stats)

    def test_nesting_past_the_limit_is_reported(self):
        stats = self.json("stats", self.chrome([("f", 1, i, 5000 - i) for i in range(2000)]))
        self.warns("limit of 1024 rows", stats)
        self.assertEqual(stats["kinds"][0]["count"], 1024)

    def test_a_hidden_kind_s_time_does_not_fall_to_its_parent(self):
        trace = self.chrome([("main", 1, 0, 10), ("MPI_Recv", 1, 2, 6)])
        self.assertEqual([c["ns"] for c in self.json("buckets", trace, "--count", 1, "--kinds", "main")["cells"]], [6000])

    def test_a_lost_finish_does_not_shift_the_flows_that_reuse_its_id(self):
        flows = [dict(ph=ph, id=1, pid=1, tid=1, ts=ts) for ph, ts in [("s", 0), ("s", 100), ("f", 110), ("s", 200), ("f", 210)]]
        result = self.json("messages", self.chrome([("f", 1, 0, 300)], flows))
        self.assertEqual(([m["delay_ns"] for m in result["slowest"]], result["unmatched_sends"]), ([10_000, 10_000], 1))

    def test_a_folder_tells_of_unreadable_traces_and_reads_a_packed_copy_once(self):
        self.write("trace.json.gz", gzip.compress(self.chrome([("f", 1, 0, 10)]).read_bytes()))
        self.write("rank1.json", "")
        stats = self.json("stats", self.tmp)
        self.assertEqual((stats["kinds"][0]["count"], stats["incomplete"]), (1, True))
        self.warns("rank1.json is empty", stats)

    def test_a_file_named_in_two_ways_is_read_once(self):
        self.chrome([("f", 1, 0, 10)])
        stats = self.json("stats", "trace.json", "./trace.json")
        self.assertEqual(stats["kinds"][0]["count"], 1)
        self.assertIn("copy of another input", stats["notes"][0])

    def test_a_packed_namesake_with_other_content_is_read_too(self):
        self.write("trace.json.gz", gzip.compress(self.chrome([("g", 1, 0, 10)]).read_bytes()))
        self.chrome([("f", 1, 0, 10)])
        self.assertEqual(sorted(totals(self.json("stats", self.tmp)["kinds"])), ["f", "g"])

    def test_flows_become_messages(self):
        flows = [dict(ph=ph, cat="c", id=i, name="m", pid=p, tid=p, ts=ts) for ph, i, p, ts in [("f", 1, 3, 9), ("s", 1, 1, 2), ("t", 1, 2, 5), ("s", 2, 1, 3)]]
        result = self.json("messages", self.chrome([("f", p, 0, 10) for p in (1, 2, 3)], flows))
        self.assertEqual(([(p["from"], p["to"], p["max_delay_ns"]) for p in result["pairs"]], result["unmatched_sends"]), ([(1, 2, 3000), (2, 3, 4000)], 1))


class Otf2(Case):
    def setUp(self):
        super().setUp()
        self.needs_otf2()

    def test_recorded_archives_give_their_expected_values(self):
        for path in (DATA / "otf2/expected").iterdir():
            expected, folder = json.loads(path.read_text()), DATA / "otf2" / path.stem
            stats, messages = (self.json(command, folder, "--align", "raw") for command in ("stats", "messages"))
            self.assertEqual(totals(stats["kinds"]), expected["names"])
            self.assertEqual(stats["extent_ns"], expected["last_ns"] - expected["first_ns"])
            for lane, names in expected["per_lane"].items():
                self.assertEqual(totals(self.json("stats", folder / "eztrace_log.otf2", "--lanes", lane)["kinds"]), names)
            for ours, theirs in [("matched",) * 2, ("unmatched_sends",) * 2, ("negative_delays", "received_before_sent")]:
                self.assertEqual(messages[ours], expected["messages"][theirs])
            delays = [m["recv_ns"] - m["send_ns"] for m in expected["messages"]["list"]]
            self.assertEqual(sorted(m["delay_ns"] for m in messages["slowest"]), sorted(delays))

    def test_skew_is_found_from_collectives(self):
        for name in ("late-sender-raw", "halo-ring"):
            truth = json.loads((DATA / f"otf2/expected/{name}.json").read_text())["true_clock_offsets_ns"]
            result = self.json("messages", DATA / "otf2" / name)
            self.assertEqual(result["negative_delays"], 0)
            self.assertIn("exits from collectives", " ".join(result["notes"]))
            for offset, true in zip(result["clock_offsets_ns"], truth, strict=True):
                self.assertAlmostEqual(offset, true - truth[0], delta=200_000)

    def test_the_late_sender_shows_with_and_without_recorded_offsets(self):
        wait = json.loads((DATA / "otf2/expected/late-sender.json").read_text())["messages"]["pairs"][0]["late_sender_ns"]
        for name in ("late-sender", "late-sender-raw"):
            finding = next(f for f in self.json("explain", DATA / "otf2" / name)["findings"] if f["type"] == "late-sender")
            self.assertEqual(finding["lanes"], ["P#0T#0", "P#1T#0"])
            self.assertAlmostEqual(finding["lost_ns"], wait, delta=500_000)

    def test_tick_rates_communicators_and_non_blocking_receives(self):
        subprocess.run([BUILD / "generate_otf2", self.tmp / "ring", "1600"], check=True)
        result = self.json("messages", self.tmp / "ring")
        self.assertEqual([(p["from"], p["to"], p["count"]) for p in result["pairs"]], [(r, (r + 1) % 16, 100) for r in range(16)])
        self.assertEqual((result["warnings"], by_name(self.json("stats", self.tmp / "ring")["kinds"])["MPI_Send"]["max_ns"]), ([], 2000))

    def test_a_missing_or_cut_location_is_named_and_the_rest_opens(self):
        run = shutil.copytree(DATA / "otf2/late-sender", self.tmp / "run")
        (run / "eztrace_log/0.evt").unlink()
        cut = run / "eztrace_log/536870911.evt"
        cut.write_bytes(cut.read_bytes()[:900])
        result = self.call("stats", run, "--json")
        stats = json.loads(result.stdout)
        self.warns("0.evt is missing", stats)
        self.warns("536870911.evt is cut", stats)
        self.assertTrue(all(line.startswith("laneview: ") for line in result.stderr.splitlines()))
        counts = [lane["intervals"] for lane in stats["lanes"]]
        self.assertTrue(counts[0] == 0 < counts[1] < 33 and counts[2:] == [33, 33], counts)


class Export(Case):
    def test_reading_an_export_back_gives_the_same_totals(self):
        inputs = [POOL, RANKS, DATA / "swift/cosmo-pinned", DATA / "diderot/escape-4w-killed.evtlog", DATA / "ghc/markers.eventlog", DATA / "chrome/node-workers.json"]
        for path in inputs:
            for part in ([], ["--from", "1ms", "--to", "9ms"]):
                self.call("export", path, *part, "-o", "out.json")
                self.assertTrue(json.loads((self.tmp / "out.json").read_text())["traceEvents"])
                before, after = self.json("stats", path, *part), self.json("stats", "out.json")
                with self.subTest(path=path, part=part):
                    for key in ("kinds", "summary_kinds", "capacity", "utilisation"):
                        self.assertEqual(after[key], before[key])
                    self.assertEqual(*([[lane[k] for k in ("name", "role", "intervals", "busy_ns")] for lane in s["lanes"]] for s in (after, before)))
                    self.assertEqual(after["warnings"], [])

    def test_messages_keep_their_delays(self):
        self.call("export", RANKS, "-o", "out.json")
        self.assertEqual(self.json("messages", "out.json")["pairs"], self.json("messages", RANKS)["pairs"])

    def test_args_of_both_ends_stay_members_however_often_they_are_exported(self):
        path = self.write(
            "args.json",
            '[{"ph":"B","name":"f","ts":1,"args":{"n":-1.5e3,"s":1,"t":"\\u00e9\\n",,"odd":0x1,"deep":{"a":[1]}}},'
            '{"ph":"E","ts":2,"args":{"result":true,"s":2}},'
            '{"ph":"X","name":"g","ts":3,"dur":1,"args":{"n":1,"long":%s}}]' % ("7" * 20000),
        )
        whole = {"n": -1500, "s": 2, "t": "é\n", "odd": "0x1", "deep": '{"a":[1]}', "result": True}
        for name in ("once.json", "twice.json"):
            self.call("export", path, "-o", name)
            path = self.tmp / name
            self.assertEqual(path.read_text().count('"s":'), 1)
            args = [event["args"] for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]
            self.assertRegex(args[1].pop("long"), r"^7{16000,}\.\.\.$")
            self.assertEqual(args, [whole, {"n": 1, "...": "the rest was not kept"}])

    def test_leaving_out_a_nested_kind_is_warned_of(self):
        path = self.chrome([("main", 1, 0, 10), ("MPI_Wait", 1, 1, 9)])
        self.assertIn("their time falls to those around", self.call("export", path, "--kinds", "main", "-o", "x.json").stderr)
        self.assertEqual(self.call("export", path, "--kinds", ".", "-o", "x.json").stderr, "")
