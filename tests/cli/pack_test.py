"""laneview pack, and the files that it writes."""

import os
import random
import resource
import signal
import struct
import subprocess
import zlib

from support import BUILD, DATA, LANEVIEW, POOL, RANKS, Case, on_samples, wait_for_output

STORED = DATA / "stored"


def generated(*arguments):
    return subprocess.run([BUILD / "generate", *map(str, arguments)], capture_output=True, check=True).stdout


SECTION = struct.Struct("<4sIQQII")


def sections_of(packed):
    offset, size = struct.unpack_from("<QQ", packed, 24)
    return [list(section) for section in SECTION.iter_unpack(packed[offset : offset + size])]


def with_sections(packed, sections, more=b""):
    """The file with further bytes at its end, and another directory; written from docs/lanes-format.md."""
    body = packed + more + bytes(-len(packed + more) % 8)
    directory = b"".join(SECTION.pack(*section) for section in sections)
    header = packed[:16] + struct.pack("<QQQI", len(body) + len(directory), len(body), len(directory), zlib.crc32(directory))
    return header + struct.pack("<I", zlib.crc32(header)) + body[48:] + directory


def flipped(packed, at):
    return packed[:at] + bytes([packed[at] ^ 4]) + packed[at + 1 :]


class Packing(Case):
    def pack(self, *arguments, **options):
        self.call("pack", *arguments, "-o", "x.lanes", **options)
        return self.tmp / "x.lanes"

    def outcome(self, command, source):
        result = subprocess.run([self.program, *command, source], capture_output=True, cwd=self.tmp)
        return result.returncode, result.stdout

    def assert_same(self, source, *commands):
        packed = self.pack(source)
        for command in commands:
            with self.subTest(source=source, command=command):
                self.assertEqual(self.outcome(command.split(), packed), self.outcome(command.split(), source))

    def test_a_search_that_passes_over_zones_finds_what_a_scan_does(self):
        dice = random.Random(3)
        names = lambda n: f"rare{dice.randrange(300)}" if n < 300 or dice.random() < 0.0005 else "common"
        rows = [(names(n), thread, n * 1000, n * 1000 + (900 if dice.random() < 0.0002 else dice.randrange(500))) for thread in range(2) for n in range(30000)]
        source = self.dump(2, rows)
        searches = [f"--kinds ^rare{dice.randrange(300)}$" for _ in range(6)] + ["--kinds rare2.$ --from 5ms --to 21ms", "--longer 499ns", "--longer 900ns", "--longer 899ns --kinds common"]
        self.assert_same(source, *(f"list {search}" for search in searches), "stats --kinds rare1 --json")
        wanted = sum(name.startswith("rare1") for name, *_ in rows)
        self.assertEqual(len(self.json("list", "x.lanes", "--kinds", "rare1")["intervals"]), wanted)

    def test_every_command_gives_what_it_gives_on_the_source(self):
        commands = ["stats", "list --args", "buckets", "balance", "messages", "explain", "path", "tree", "whatif --faster .=2"]
        narrowed = ["stats --from 1ms --to 3ms", "stats --kinds a", "stats --lanes 1", "stats --class e=wait", "stats --align raw"]
        for source in RANKS, DATA / "pytorch/simulated":
            self.assert_same(source, *(f"{command} --json" for command in commands + narrowed), "export")
            for name, path in ("a.png", source), ("b.png", "x.lanes"):
                self.call("render", path, "-o", name)
            self.assertEqual((self.tmp / "a.png").read_bytes(), (self.tmp / "b.png").read_bytes())

    @on_samples
    def every_format_packs_whole(self, root):
        patterns = ["swift/*pinned", "diderot/*-2w.evtlog", "ghc/overlap.eventlog", "tau/traps4.ppk", "chrome/node*.json"]
        if "-DHAVE_OTF2" in (BUILD / "flags").read_text():
            patterns.append("otf2/halo-ring")
        for pattern in patterns if root == DATA else ["*/*/*.otf2", "pytorch/two-ranks"]:
            for source in root.glob(pattern) if root != DATA else self.each(root, pattern):
                self.assert_same(source, "stats --json", "explain --json" if root == DATA else "messages --json", "list --args --csv")

    def test_totals_that_the_file_has_ready_equal_those_that_are_counted(self):
        for kind in ("pool", 300_000, "plain"), ("pool", 20_000, "one-lane"), ("chrome", 70_000):
            self.assert_same(self.write("big.txt", generated(*kind)), "stats --json", "balance --json", "stats --json --kinds a")

    def test_warnings_are_kept_and_a_packed_file_packs_again(self):
        source = self.write("cut.dat", POOL.read_bytes()[:5000])
        first = self.pack(source).rename(self.tmp / "first.lanes")
        stats = self.json("stats", self.pack(first))
        self.assertTrue(stats["warnings"] and stats["incomplete"])
        self.assertEqual(stats, self.json("stats", source))

    def test_what_needs_the_source_says_so(self):
        packed = self.pack(POOL)
        self.assertIn("a packed trace has been read already", self.call("stats", packed, "--cpufreq", "1e9").stderr)
        self.refused("is a packed trace, not of the format diderot", "log-analyze", "-log", packed)
        self.refused("is a packed trace, not of the format ghc", "ghc-events-analyze", "--totals", packed)

    def test_it_is_small_also_from_a_pipe_and_in_any_order(self):
        for shape in "plain", "random":
            packed = self.pack("-", input=generated("pool", 300_000, shape))
            count = sum(lane["intervals"] for lane in self.json("stats", packed)["lanes"])
            self.assertGreater(count, 300_000)
            self.assertLess(packed.stat().st_size, 12 * count)

    def test_it_opens_renamed_compressed_and_from_a_pipe(self):
        packed, expected = self.pack(POOL), self.json("list", POOL)
        squeezed = subprocess.run(["gzip", "-c", packed], capture_output=True).stdout
        self.assertEqual(self.json("list", self.write("other.json", squeezed)), expected)
        self.assertEqual(self.json("list", "-", input=packed.read_bytes()), expected)

    def test_cut_damaged_and_newer_files_say_which(self):
        whole = self.pack(POOL).read_bytes()
        for size in 5, 20, 48, len(whole) // 2, len(whole) - 1:
            self.refused("is cut short", "stats", self.write("y.lanes", whole[:size]))
        for at in 2, 9, 30, sections_of(whole)[0][2], len(whole) - 5:
            self.refused("is damaged", "list", self.write("y.lanes", flipped(whole, at)))
        self.refused("version 3 of the format, which is newer", "stats", self.write("y.lanes", whole[:8] + struct.pack("<Ii", 3, ~3) + whole[16:]))

    def test_a_damaged_block_costs_its_intervals_and_a_warning(self):
        whole = self.pack("-", input=generated("pool", 20_000, "plain")).read_bytes()
        expected = self.json("list", "x.lanes")["intervals"]
        damaged = self.write("y.lanes", flipped(whole, len(whole) // 3))
        got = self.json("list", damaged)
        self.assertRegex(got["warnings"][-1], r"^y.lanes is damaged.* byte \d+")
        self.assertIn(len(expected) - len(got["intervals"]), range(1, 257))
        self.assertLess({str(row) for row in got["intervals"]}, {str(row) for row in expected})
        self.refused("is damaged", "list", "--strict", damaged, "-o", "list.txt")
        again = self.json("stats", self.pack(damaged))
        self.assertTrue(again["incomplete"] and "is damaged" in again["warnings"][-1])

    def test_an_unknown_section_is_passed_over_unless_it_is_needed(self):
        whole, expected = self.pack(RANKS).read_bytes(), self.json("messages", RANKS)
        later = lambda needed: self.write("y.lanes", with_sections(whole, [[b"NEXT", 1, len(whole), 5, zlib.crc32(b"facts"), needed], *sections_of(whole)], b"facts"))
        got = self.json("messages", later(0))
        self.assertIn("the section NEXT", " ".join(got["notes"]))
        self.assertEqual({**got, "notes": []}, {**expected, "notes": []})
        self.refused("needs version 1 of the section NEXT", "stats", later(1))

    def test_what_only_saves_time_is_worked_out_anew_under_another_rule(self):
        whole, sections = self.pack(RANKS).read_bytes(), sections_of((self.tmp / "x.lanes").read_bytes())
        for section in sections:
            section[1] += 99 * (section[0] in (b"SUMS", b"MIDX", b"CLCK"))
        for command in "stats", "messages", "path":
            self.assertEqual(self.json(command, self.write("y.lanes", with_sections(whole, sections))), self.json(command, RANKS))

    def test_a_file_that_shrinks_while_it_is_open_is_noticed(self):
        packed = self.pack("-", input=generated("pool", 200_000, "plain"))
        with subprocess.Popen([LANEVIEW, "list", packed], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            child.stdout.read(100)
            os.truncate(packed, 1000)
            message = child.communicate()[1].decode()
        self.assertEqual(child.returncode, 1)
        self.assertIn("was cut short while it was open", message)

    def test_an_interrupted_or_failed_pack_leaves_no_file(self):
        rows = generated("pool", 300_000, "plain")
        for number in signal.SIGINT, signal.SIGKILL:
            with subprocess.Popen([self.program, "pack", "-", "-o", "x.lanes"], stdin=subprocess.PIPE, cwd=self.tmp) as child:
                child.stdin.write(rows)
                wait_for_output(child, self.tmp)
                child.send_signal(number)
                child.wait()
            self.assertEqual((child.returncode, list(self.tmp.iterdir())), (-number, []))
        little_room = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        self.refused("cannot write x.lanes", "pack", self.write("a.dat", rows), "-o", "x.lanes", preexec_fn=little_room)
        self.assertEqual([path.name for path in self.tmp.iterdir()], ["a.dat"])

    def test_a_load_that_cannot_fit_names_pack_early_and_pack_does_fit(self):
        with open(self.tmp / "big.dat", "wb") as out:
            subprocess.run([BUILD / "generate", "pool", "8000000", "plain"], stdout=out)
        little_memory = lambda: resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))
        self.assertRegex(self.run_limited("stats", self.tmp / "big.dat", preexec_fn=little_memory), r"\A.*will need about.*laneview pack")
        stats = self.json("stats", self.pack("big.dat", preexec_fn=little_memory), preexec_fn=little_memory)
        self.assertGreater(sum(lane["intervals"] for lane in stats["lanes"]), 8_000_000)

    def test_files_of_every_version_open_whole_and_pack_again(self):
        timeline = {"list --args": "intervals", "stats": "kinds", "path": "segments"}
        for name, source, tables in (
            ("pytorch", "pytorch/simulated", timeline),
            ("swift", "swift/blast-2ranks", {**timeline, "messages": "pairs"}),
            ("tau", "tau/traps4.ppk", {"stats": "kinds", "tree": "nodes"}),
        ):
            for path in STORED / f"{name}-1.lanes", STORED / f"{name}-2.lanes", self.pack(STORED / f"{name}-1.lanes"):
                for command, key in tables.items():
                    stored = self.json(*command.split(), path)[key]
                    self.assertTrue(stored)
                    self.assertEqual(stored, self.json(*command.split(), DATA / source)[key])
        self.assertEqual((self.tmp / "x.lanes").read_bytes()[8], 2)
