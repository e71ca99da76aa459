"""One fault of each type is planted in an otherwise balanced run, and must be ranked first."""

import random
import struct
from html.parser import HTMLParser

from support import DATA, POOL, RANKS, Case

MS = 1_000_000
THREADS = 8


class Explain(Case):
    def run_with(self, fault):
        """Forty balanced calls; fault(rows, now) adds its rows after the twentieth and returns their end."""
        noise, rows, now = random.Random(1), [], 0
        for call in range(40):
            if call == 20:
                self.planted_at, now = now, fault(rows, now)
            for thread in range(THREADS):
                rows += [("work", thread, now + i * MS + noise.randrange(500), now + (i + 1) * MS - noise.randrange(3000)) for i in range(5)]
            rows.append(("work", -1, now, now + 5 * MS))
            now += 5 * MS + 2000
        return self.dump(THREADS, rows)

    def first_is(self, path, kind, lost, start, end, *words):
        result = self.json("explain", path)
        finding = result["findings"][0]
        self.assertEqual(finding["type"], kind, finding)
        self.assertAlmostEqual(finding["lost_ns"], lost, delta=lost / 10)
        self.assertAlmostEqual(finding["start_ns"], start, delta=(end - start) / 10)
        self.assertAlmostEqual(finding["end_ns"], end, delta=(end - start) / 10)
        self.assertEqual(sum(f["lost_ns"] for f in result["findings"]) + result["remainder_ns"], result["thread_time_ns"] - result["useful_ns"])
        for word in words:
            self.assertIn(word, finding["text"])
        return finding

    def test_a_balanced_run_has_no_finding(self):
        self.assertEqual(self.json("explain", self.run_with(lambda rows, now: now))["findings"], [])

    def test_straggler(self):
        def fault(rows, now):
            rows += [("work", t, now, now + (31 if t == 5 else 1) * MS) for t in range(THREADS)] + [("work", -1, now, now + 31 * MS)]
            return now + 31 * MS

        path = self.run_with(fault)
        finding = self.first_is(path, "straggler", 7 * 30 * MS, self.planted_at + MS, self.planted_at + 31 * MS, "31.1 × the mean")
        self.assertEqual((finding["lanes"], finding["count"]), (["thread 5"], 1))

    def test_serial(self):
        def fault(rows, now):
            rows += [("io", 2, now + i * MS, now + (i + 1) * MS - 100) for i in range(20)]
            return now + 20 * MS

        path = self.run_with(fault)
        self.first_is(path, "serial", 7 * 20 * MS, self.planted_at, self.planted_at + 20 * MS, "thread 2 ran io alone")

    def test_gap(self):
        path = self.run_with(lambda rows, now: now + 25 * MS)
        self.first_is(path, "gap", 8 * 25 * MS, self.planted_at, self.planted_at + 25 * MS, "stretches of work", "thread_info")

    def test_a_long_list_of_lanes_is_whole_in_csv(self):
        path = self.dump(600, [("f", thread, at, at + MS) for thread in range(600) for at in (0, 9 * MS)])
        self.assertIn("; ".join(f"thread {i}" for i in range(600)), self.call("explain", path, "--csv").stdout)

    def test_granularity(self):
        def fault(rows, now):
            rows += [("tiny", t, now + i * 4000 + t * 300, now + i * 4000 + t * 300 + 1000) for t in range(THREADS) for i in range(5000)]
            return now + 20 * MS + 4000

        path = self.run_with(fault)
        finding = self.first_is(path, "granularity", 8 * 15 * MS, self.planted_at, self.planted_at + 20 * MS, "tiny", "1.00 µs")
        self.assertEqual(len(finding["lanes"]), THREADS)

    def test_late_sender(self):
        spans = [("main", rank, 0, 100_000) for rank in range(4)] + [("MPI_Send", 0, 70_000, 70_010), ("MPI_Recv", 1, 30_000, 70_050)]
        flow = [dict(ph=ph, cat="m", id=1, pid=p, tid=p, ts=ts) for ph, p, ts in (("s", 0, 70_005), ("f", 1, 70_050))]
        self.first_is(self.chrome(spans, flow), "late-sender", 40 * MS, 30 * MS, 70 * MS, "process 1 waited", "for process 0")

    def test_collective_wait(self):
        spans = [("main", rank, 0, 100_000) for rank in range(4)]
        spans += [("MPI_Barrier", rank, at - (20_000 if at == 60_000 and rank != 2 else 10), at) for rank in range(4) for at in (20_000, 60_000, 90_000)]
        self.first_is(self.chrome(spans), "collective-wait", 60 * MS, 40 * MS, 60 * MS, "for process 2")

    def test_a_child_span_does_not_put_collectives_out_of_step(self):
        spans = [("main", rank, 0, 100_000) for rank in range(2)] + [("poll", 0, 19_992, 19_994)]
        spans += [("MPI_Barrier", rank, at - (20_000 if at == 60_000 and not rank else 10), at) for rank in range(2) for at in (20_000, 60_000)]
        self.first_is(self.chrome(spans), "collective-wait", 20 * MS, 40 * MS, 60 * MS, "process 0 waited")

    def test_a_serial_phase_of_many_functions_is_one_finding(self):
        spans = [("work", t, 0, 10_000) for t in range(4)] + [(f"f{i}", 0, 10_000 + i * 300, 10_300 + i * 300) for i in range(300)]
        self.first_is(self.chrome(spans), "serial", 270 * MS, 10 * MS, 100 * MS, "and other kinds alone")

    def test_a_straggler_with_child_spans_is_one_finding(self):
        spans = [("task", t, 0, 80_000 if t == 1 else 10_000) for t in range(4)] + [("task", t, 80_000, 100_000) for t in range(4)]
        spans += [("child", 1, at, at + 400) for at in range(500, 79_000, 1000)]
        self.first_is(self.chrome(spans), "straggler", 210 * MS, 10 * MS, 80 * MS, "running task")

    def test_sends_without_logged_receives_still_show_the_late_rank(self):
        self.needs_otf2()
        late = [f for f in self.json("explain", DATA / "otf2/halo-ring")["findings"] if f["type"] == "late-sender"]
        self.assertEqual({tuple(f["lanes"]) for f in late if f["lanes"][0] == "P#2T#0"}, {("P#2T#0", "P#1T#0"), ("P#2T#0", "P#3T#0")})
        self.assertAlmostEqual(sum(f["lost_ns"] for f in late), 616 * MS, delta=30 * MS)

    def test_clang_s_sums_are_not_idle_threads(self):
        self.assertEqual(self.json("stats", DATA / "chrome/clang-time-trace.json")["capacity"], 1)

    def test_runtime(self):
        types = b"".join(b"etb\0" + struct.pack(">HHQ", t, size, 0) + b"ete\0" for t, size in {1: 4, 2: 10, 9: 0, 10: 0, 18: 14}.items())
        log = b"hdrbhetb" + types + b"hetehdredatb"
        for cap in range(4):
            runs = [struct.pack(">HQIHQIHI", 1, a * MS, cap, 2, b * MS, cap, 1, 0) for a, b in ((0, 50), (70, 100))]
            events = runs[0] + struct.pack(">HQHQ", 9, 50 * MS, 10, 70 * MS) * (cap == 0) + runs[1]
            log += struct.pack(">HQIQH", 18, 0, 24 + len(events), 0, cap) + events
        self.first_is(self.write("gc.eventlog", log + b"\xff\xff"), "runtime", 80 * MS, 50 * MS, 70 * MS, "GC")
        texts = [f["text"] for f in self.json("explain", DATA / "diderot/circle-2w-norun.evtlog")["findings"]]
        self.assertTrue(any("the barrier" in text for text in texts), texts)

    def test_the_page_needs_no_other_file_and_runs_no_code(self):
        rows = [("<script>alert(1)</script>", 0, 0, 50 * MS), ("x", 1, 0, MS)]
        self.call("explain", self.dump(2, rows), "-o", "page.html")
        tags = []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
        parser.feed((self.tmp / "page.html").read_text())
        self.assertEqual([tag for tag, _ in tags if tag in ("svg", "table", "script")], ["svg", "svg", "table"])
        self.assertFalse(any("src" in attributes or "href" in attributes for _, attributes in tags))
