"""Chrome JSON as other viewers read it, and as recorders really write it."""

import json

from support import DATA, RANKS, SHARED, Case, by_name

FAULTS = DATA / "faults"
CHROME = FAULTS / "chrome"


def span(name, tid, ts, dur, **more):
    return dict(ph="X", name=name, pid=1, tid=tid, ts=ts, dur=dur, **more)


def count(stats):
    return sum(lane["intervals"] for lane in stats["lanes"])


class Reading(Case):
    def events(self, events, name="trace.json"):
        return self.write(name, json.dumps(events))

    def delays(self, path):
        flows = {}
        for event in json.loads(self.export(path))["traceEvents"]:
            if event["ph"] in "sf":
                flows.setdefault(event["id"], {})[event["ph"]] = round(event["ts"] * 1000) - event["args"]["earlier_ns"]
        return sorted(flow["f"] - flow["s"] for flow in flows.values())

    def export(self, path):
        self.call("export", path, "-o", self.tmp / "out.json")
        return (self.tmp / "out.json").read_text()

    def test_totals_of_awkward_recordings(self):
        for name, expected in json.loads((FAULTS / "expected.json").read_text()).items():
            if name.startswith("otf2"):
                continue
            with self.subTest(name):
                result = self.json("stats", FAULTS / name, status=0) if expected["kinds"] else None
                for kind, sums in {**expected["kinds"], **expected.get("summary_kinds", {})}.items():
                    got = by_name(result["kinds"] + result["summary_kinds"])[kind]
                    if "extent_ns_below" in expected:
                        self.assertGreaterEqual(got["count"], sums["count"])
                        self.assertLess(result["extent_ns"], expected["extent_ns_below"])
                    else:
                        self.assertEqual({key: got[key] for key in sums}, sums)
                for key in {"extent_ns", "capacity"} & set(expected):
                    self.assertEqual(result[key], expected[key])

    def test_strays_are_left_out_with_a_warning(self):
        for name in "zero-stamp-first-epoch", "other-clock-first", "zero-stamps-relative":
            self.warns("of another clock", self.json("stats", CHROME / f"{name}.json"))

    def test_a_stray_of_any_type_in_any_place_costs_nothing(self):
        for base, stray_ts in (1.7e15, 3), (4e12, 0), (5000, 1.7e15), (1.7e15, 9e15):
            good = [span("a", 1, int(base) + 10 * i, 5) for i in range(9)]
            for more in dict(ph="X", dur=2), dict(ph="B"), dict(ph="i"), dict(ph="C", args={"n": 1}), dict(ph="b", id=1):
                for place in 0, 4, 9:
                    stray = dict(name="stray", pid=1, tid=2, ts=int(stray_ts), **more)
                    result = self.json("stats", self.events(good[:place] + [stray] + good[place:]))
                    self.assertEqual((result["extent_ns"], count(result), result["capacity"]), (85000, 9, 1))
                    self.warns("were left out: 1", result)

    def test_a_long_call_is_no_stray(self):
        result = self.json("stats", FAULTS / "defaults/long-call.json")
        self.assertEqual((round(result["extent_ns"], -8), by_name(result["kinds"])["solve"]["total_ns"], result["warnings"]), (5401 * 10**9, 5400 * 10**9, []))

    def test_far_stamps_that_close_something_or_bear_each_other_out_are_kept(self):
        base = 4 * 10**12
        good = [span("a", 1, base + 10 * i, 5) for i in range(40)]
        event = lambda ph, ts, tid=1, **more: dict(ph=ph, name="long", cat="c", pid=1, tid=tid, ts=ts, **more)
        for hours in 2, 1000:
            far = base + hours * 3600 * 10**6
            cases = {
                "a call": [event("B", base + 500), event("E", far)],
                "an end that is written first": [event("E", far, 2), event("B", base, 2)],
                "a call before all else": [event("B", 2 * base - far, 2), event("E", base + 395, 2)],
                "an async span": [event("b", base, id=1), event("e", far, 2, id=1)],
                "a flow": [event("s", base + 1, id=1), span("late", 2, far - 5, 5), event("f", far - 1, 2, id=1, bp="e")],
                "its thread goes on": [span("late", 1, far - 20, 5), span("late", 1, far - 5, 5)],
                "new threads": [span("late", 2, far - 20, 5), span("late", 3, far - 5, 5)],
            }
            for name, more in cases.items():
                for stray in [], [span("stray", 9, 5 * base, 5)]:
                    with self.subTest(name, hours=hours, stray=stray):
                        result = self.json("stats", self.events(good + more + stray))
                        self.assertAlmostEqual(result["extent_ns"], hours * 3600 * 10**9, delta=400_000)
                        self.assertEqual([warning[-11:] for warning in result["warnings"]], ["left out: 1"] * len(stray))

    def test_far_stamps_that_nothing_bears_out_are_still_strays(self):
        good = [span("a", 1, 4 * 10**12 + 10 * i, 5) for i in range(40)]
        pair = lambda begin, end: [dict(ph="B", name="b", pid=1, tid=1, ts=begin), dict(ph="E", pid=1, tid=1, ts=end)]
        cases = {
            "the thread comes back": [span("b", 1, 7, 1), span("b", 1, 9, 1)],
            "a thread on its own clock": [span("b", 2, 7, 1), span("b", 2, 9, 1)],
            "one whole call": pair(9 * 10**12, 9 * 10**12 + 5),
            "a begin whose time was lost": pair(0, 4 * 10**12 + 197),
        }
        for name, more in cases.items():
            with self.subTest(name):
                result = self.json("stats", self.events(good[:20] + more + good[20:]))
                self.assertEqual(result["extent_ns"], 395_000)
                self.warns("of another clock", result)

    def test_a_host_whose_pid_is_the_number_of_a_gpu_is_still_the_cpu(self):
        events = json.loads((FAULTS / "defaults/pid-1.json").read_text())["traceEvents"]
        lanes = lambda events: [(lane["group"], lane["intervals"]) for lane in self.json("stats", self.events(events))["lanes"]]
        self.assertEqual(lanes(events), [("CPU", 13), ("GPU 0", 4)])
        on_gpu_1 = [{**event, "pid": 1} if event["pid"] == 0 and event["name"] != "process_labels" else event for event in events]
        self.assertEqual(lanes(on_gpu_1), [("CPU", 13), ("GPU 1", 4)])
        self.assertEqual(lanes(on_gpu_1[::-1]), [("CPU", 13), ("GPU 1", 4)])

    def test_a_sparse_trace_keeps_all_its_stamps(self):
        day = 86400 * 10**6
        result = self.json("stats", self.events([span("a", 1, i * day + 1, 5) for i in range(100)]))
        self.assertEqual((count(result), result["warnings"]), (100, []))

    def test_files_keep_their_time_bases(self):
        result = self.json("stats", CHROME / "clang-sequential")
        self.assertEqual((round(result["extent_ns"], -7), result["capacity"]), (1_850_000_000, 1))

    def test_files_that_are_decades_apart_are_both_shown(self):
        paths = [self.events([span("a", 1, ts, 5)], f"{ts}.json") for ts in (1, 17 * 10**14)]
        result = self.json("stats", *paths)
        self.assertEqual((count(result), result["extent_ns"]), (2, 5000))
        self.warns("as if they began together", result)

    def test_async_ends(self):
        for name in "async-unnamed-end", "async-global":
            result = self.json("stats", CHROME / f"{name}.json")
            self.assertEqual((by_name(result["kinds"] + result["summary_kinds"])["req"]["total_ns"], result["warnings"]), (10000, []))

    def test_a_local_id_belongs_to_its_process(self):
        ends = [dict(ph=ph, name="req", cat="c", id2={"local": 1}, pid=pid, tid=pid, ts=ts)
                for ph, pid, ts in (("b", 1, 0), ("b", 2, 1), ("e", 1, 3), ("e", 2, 9))]
        kind = by_name(self.json("stats", self.events(ends))["summary_kinds"])["req"]
        self.assertEqual((kind["min_ns"], kind["max_ns"]), (3000, 8000))

    def test_flow_keys_and_binding(self):
        self.assertEqual(self.delays(CHROME / "flow-names.json"), [15000, 84000])
        self.assertEqual(self.delays(CHROME / "flow-next-slice.json"), [75000])

    def test_bind_id_makes_chains_and_fans(self):
        path = self.events([span("post", 1, 0, 5, bind_id="0x1", flow_out=True),
                            span("pass", 2, 10, 5, bind_id="0x1", flow_in=True, flow_out=True),
                            span("run", 3, 30, 5, bind_id="0x1", flow_in=True),
                            span("run", 4, 50, 5, bind_id="0x1", flow_in=True)])
        self.assertEqual(self.delays(path), [10000, 20000, 40000])
        self.assertEqual(self.json("stats", path)["warnings"], [])

    def test_what_was_read_leniently_gets_a_note(self):
        for name, words in ("windows-backslashes", "as written"), ("decimal-comma-one-line", "decimal points"):
            self.assertIn(words, " ".join(self.json("stats", CHROME / f"{name}.json", "--strict")["notes"]))

    def test_a_lone_bracket_has_no_events(self):
        self.refused("JSON trace with no events", "stats", CHROME / "only-bracket.json")

    def test_a_long_first_argument_is_kept(self):
        events = json.loads(self.export(CHROME / "long-first-arg.json"))["traceEvents"]
        self.assertRegex(next(event for event in events if event["ph"] == "X")["args"]["detail"], r"^x{1025,}$")

    def test_a_costly_pattern_is_no_silent_miss(self):
        self.refused("too costly", "stats", CHROME / "long-names.json", "--kinds", r"(\w+:*)+foo|FillFunctor")

    def test_an_export_of_an_earlier_release_opens_whole(self):
        self.needs_otf2()
        for command, key in ("list", "intervals"), ("messages", "pairs"), ("balance", "parallel_efficiency"):
            stored, source = (self.json(command, DATA / name)[key] for name in ("stored/export-2849471.json", "otf2/late-sender"))
            if command == "list":
                stored, source = (sorted((row["kind"], row["start_ns"], row["end_ns"]) for row in rows) for rows in (stored, source))
            self.assertEqual(stored, source)

    def flows_that_perfetto_keeps(self, path):
        """By its documented rules: events in order of time, and both ends of a flow inside a span of their thread."""
        events = [event for event in json.loads(self.export(path))["traceEvents"] if event["ph"] in "XBEsf"]
        until, depth, started, kept = {}, {}, set(), 0
        for event in sorted(events, key=lambda event: round(event["ts"] * 1000)):
            thread, ns = (event["pid"], event["tid"]), round(event["ts"] * 1000)
            if event["ph"] == "X":
                until[thread] = max(until.get(thread, 0), ns + round(event["dur"] * 1000))
            elif event["ph"] in "BE":
                depth[thread] = depth.get(thread, 0) + (1 if event["ph"] == "B" else -1)
            elif depth.get(thread) or ns < until.get(thread, 0):
                kept += event["ph"] == "f" and event["id"] in started
                started.add(event["id"] if event["ph"] == "s" else None)
        return kept

    def test_every_exported_message_survives_perfettos_rules(self):
        for path in [RANKS, *SHARED.glob("recorded/swift/cosmo-4ranks")]:
            before = self.json("messages", path)
            self.assertEqual(self.flows_that_perfetto_keeps(path), before["matched"])
            self.assertEqual(self.json("messages", self.tmp / "out.json")["matched"], before["matched"])
