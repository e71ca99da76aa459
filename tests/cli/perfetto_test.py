"""Perfetto's protocol buffers. The numbers of fields are those of perfetto_trace.proto."""

import csv
import gzip
import json
import struct
import zlib

from support import DATA, SHARED, Case, by_name

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
MS = 10**6


def varint(value):
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(fields):
    """A list repeats its field, a dict is a message, and a tuple is a fixed64."""
    out = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            value = message(value) if isinstance(value, dict) else value.encode() if isinstance(value, str) else value
            if isinstance(value, int):
                out += varint(number << 3) + varint(value)
            elif isinstance(value, tuple):
                out += varint(number << 3 | 1) + struct.pack("<Q", *value)
            else:
                out += varint(number << 3 | 2) + varint(len(value)) + value
    return out


def trace(*packets):
    return message({1: list(packets)})


def thread(tid, name, pid=1):
    return {60: {1: tid, 4: {1: pid, 2: tid, 5: name}}}


def span(track, name, start, end, more=None):
    return [{8: start, 10: 1, 11: {9: BEGIN, 11: track, 23: name, **(more or {})}}, {8: end, 10: 1, 11: {9: END, 11: track}}]


def switch(time, old, new, state=1):
    return {1: time, 2: old, 4: {1: f"t{old}", 2: old, 4: state, 5: f"t{new}", 6: new}}


def mark(time, tid, text):
    return {1: time, 2: tid, 3: {2: text + "\n"}}


def incremental():
    """A sequence as Chrome writes one: a clock of its own in steps of microseconds, a default track, interned names."""
    clocks = {1: [{1: 6, 2: 10 * MS}, {1: 64, 2: 500, 3: 1, 4: 1000}]}
    return [
        {10: 2, 13: 1, 6: clocks, 59: {58: 64, 11: {11: 12}}},
        {10: 2, 13: 2, 8: 1000, 12: {2: {1: 1, 2: "parse"}}, 11: {9: BEGIN, 10: 1}},
        {10: 2, 13: 2, 8: 3000, 11: {9: END}},
        {10: 2, 13: 2, 8: 500, 11: {9: BEGIN, 10: 1, 48: (77,)}},
        {10: 2, 13: 2, 8: 2000, 11: {9: END}},
    ]


def scheduling():
    """Thread 22 waits from 10 ms on, is woken by 21 at 40 ms, and gets its core at 42 ms."""
    first = [switch(0, 0, 21), mark(0, 21, "B|20|decode"), mark(40 * MS, 21, "E|20")]
    first += [{1: 40 * MS, 2: 21, 20: {1: "t22", 2: 22}}, mark(40 * MS, 21, "C|20|queue|3"), switch(41 * MS, 21, 0)]
    second = [switch(0, 0, 22), mark(0, 22, "B|20|draw"), switch(10 * MS, 22, 0), switch(42 * MS, 0, 22)]
    second += [mark(50 * MS, 22, "E|20"), switch(50 * MS, 22, 0)]
    return [{1: {1: 0, 2: first}}, {1: {1: 1, 2: second}}]


def everything():
    counter = [{60: {1: 30, 2: "depth", 8: {}}}, {8: 12 * MS, 10: 1, 11: {9: COUNTER, 11: 30, 30: 5}}]
    send = span(11, "send", 10 * MS, 13 * MS, {47: (77,), 4: {10: "bytes", 4: 64}})
    return trace(thread(11, "main"), thread(12, "worker"), *send, {50: zlib.compress(trace(*incremental()))}, *counter, *scheduling(), {38: {1: 5}})


class Perfetto(Case):
    def events(self, path):
        self.call("export", path, "-o", "out.json")
        return json.loads((self.tmp / "out.json").read_text())["traceEvents"]

    def test_all_sorts_of_packets_are_read(self):
        path = DATA / "perfetto/everything.pftrace"
        stats = self.json("stats", path)
        self.assertEqual(self.json("stats", self.write(path.name, everything())), stats)
        totals = {name: (kind["count"], kind["total_ns"]) for name, kind in by_name(stats["kinds"]).items()}
        for name, expected in dict(send=(1, 3 * MS), parse=(2, 5 * MS), decode=(1, 40 * MS), draw=(1, 50 * MS)).items():
            self.assertEqual(totals[name], expected)
        self.assertEqual((stats["format"], stats["warnings"]), ("perfetto", []))
        self.assertIn("1 battery", " ".join(stats["notes"]))
        events = self.events(path)
        self.assertEqual([event["ts"] for event in events if event["name"] == "parse"], [11000, 14500])
        self.assertEqual([event["args"]["bytes"] for event in events if event["name"] == "send"], [64])
        self.assertEqual(sorted(value for event in events if event["ph"] == "C" for value in event["args"].values()), [3, 5])
        self.assertEqual(self.json("messages", path)["matched"], 1)

    def test_scheduling_gives_states_and_who_woke_whom(self):
        path = self.write("a.pftrace", trace(*scheduling()))
        waiter = next(lane for lane in self.json("stats", path)["lanes"] if "t22" in lane["name"])
        self.assertEqual([waiter[state + "_ns"] for state in ("running", "blocked", "runnable")], [18 * MS, 30 * MS, 2 * MS])
        self.assertAlmostEqual(self.gain(path, "--faster", "decode=2"), 20 * MS, delta=10)

    def test_compact_scheduling_is_the_same(self):
        def columns(*rows):
            return [b"".join(map(varint, column)) for column in zip(*rows)]

        times, states, pids, names = columns((0, 0, 21, 1), (5 * MS, 0, 22, 2), (3 * MS, 1, 21, 1), (4 * MS, 1, 0, 0))
        compact = {5: ["t0", "t21", "t22"], 1: times, 2: states, 3: pids, 6: names}
        plain = [switch(0, 0, 21, 0), switch(5 * MS, 21, 22, 0), switch(8 * MS, 22, 21), switch(12 * MS, 21, 0)]
        lanes = [self.json("stats", self.write("a.pftrace", trace({1: {1: 0, **form}})))["lanes"] for form in ({4: compact}, {2: plain})]
        self.assertEqual(lanes[0], lanes[1])
        self.assertEqual([(lane["running_ns"], lane["runnable_ns"]) for lane in lanes[0]][0], (9 * MS, 3 * MS))

    def test_compressed_renamed_piped_and_packed_give_the_same(self):
        whole = everything()
        self.call("pack", self.write("a.pftrace", whole), "-o", "a.lanes")
        expected = self.json("stats", "a.pftrace")["kinds"]
        for path in self.write("b.gz", gzip.compress(whole)), self.write("trace", whole), "a.lanes", "-":
            self.assertEqual(self.json("stats", path, input=whole)["kinds"], expected)

    def test_chromiums_message_loop_waits_between_its_tasks(self):
        loop = span(11, "RunLoop::Run", 0, 100 * MS)
        path = self.write("a.pftrace", trace(thread(11, "main"), loop[0], *span(11, "task", 20 * MS, 30 * MS), loop[1]))
        self.assertEqual(self.json("stats", path)["useful_ns"], 10 * MS)

    def test_a_process_is_named_by_its_program_alone(self):
        command = "/" + "long/" * 20 + "solver --token hunter2"
        path = self.write("a.pftrace", trace({2: {1: {1: 1, 3: command}}}, thread(11, "main"), *span(11, "k", 0, 10)))
        self.assertRegex(self.json("stats", path)["lanes"][0]["group"], r"^solver( 1)?$")

    def test_parts_are_joined_in_order(self):
        packets = [packet for i in range(20000) for packet in span(11 + i % 2, f"k{i % 3}", i * 100, i * 100 + 1 + i % 50)]
        stats = self.json("stats", self.write("a.pftrace", trace(thread(11, "a"), thread(12, "b"), *packets)))
        self.assertEqual(sum(kind["total_ns"] for kind in stats["kinds"]), sum(1 + i % 50 for i in range(20000)))

    def test_damage_costs_only_its_packets(self):
        packets = [trace(*span(11, "k", i * 100, i * 100 + 10)) for i in range(20)]
        head = trace(thread(11, "main")) + b"".join(packets[:10])
        for words, count, rest in [
            (f"byte {len(head)}: the trace ends inside", 10, packets[10][:9]),
            (f"byte {len(head)}: no packet begins", 20, b"\xff" * 9 + b"".join(packets[10:])),
            ("compressed packets are damaged", 20, trace({50: b"not zlib"}) + b"".join(packets[10:])),
            ("dropped packets", 10, trace({10: 5, 42: 1, 13: 2, 8: 5000, 11: {9: BEGIN, 11: 11, 10: 1}})),
        ]:
            stats = self.json("stats", self.write("a.pftrace", head + rest))
            self.warns(words, stats)
            self.assertEqual(by_name(stats["kinds"])["k"]["count"], count)

    def test_perfettos_own_cases(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        for path in self.each(SHARED / "public/perfetto", "*.pftrace"):
            rows = list(csv.DictReader(path.with_suffix(".expected.csv").read_text().splitlines()))
            events = self.events(path)
            if "slice_out" in rows[0]:
                self.assertEqual(sum(event["ph"] == "s" for event in events), len(rows))
                continue
            zero = min(int(row["ts"]) for row in rows)
            if "value" in rows[0]:
                found = [(round(event["ts"] * 1000), round(*event["args"].values(), 6)) for event in events if event["ph"] == "C"]
                expected = [(int(row["ts"]) - zero, float(row["value"])) for row in rows]
            else:
                found = [(event["name"], round(event["ts"] * 1000), round(event.get("dur", 0) * 1000)) for event in events if event["ph"] in "Xi"]
                expected = [(row["name"], int(row["ts"]) - zero, int(row["dur"])) for row in rows]
            self.assertCountEqual(found, expected, path)
