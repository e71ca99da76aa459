"""Input as users have it, limits, output, and the command line's contract."""

import csv
import gzip
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import time
from xml.etree import ElementTree

from support import BUILD, DATA, HEADER, POOL, RANKS, ROOT, Case, wait_for_output

TEXTS = [POOL, RANKS / "thread_info_MPI-step5.dat", RANKS / "mpiuse_report-rank0-step5.dat", DATA / "tau/traps4/profile.0.0.0", DATA / "awkward/unsorted-events.json"]


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


class Input(Case):
    def essence(self, *arguments, **options):
        result = self.json("stats", *arguments, "--swift-release", "2026.04", **options)
        strays = [warning for warning in result["warnings"] if "unmatched" in warning]
        return result["format"], result["kinds"], result["lanes"], strays, len(result["warnings"]) - len(strays)

    def test_ordinary_variants_give_the_clean_result(self):
        for path in TEXTS:
            data, clean = path.read_bytes(), self.essence(path)
            variants = {
                "crlf": data.replace(b"\n", b"\r\n"),
                "mark": b"\xef\xbb\xbf" + data,
                "blank lines": b"\n" + data.replace(b"\n", b"\n \n"),
                "gzip": gzip.compress(data[:100]) + gzip.compress(data[100:]),
                "zstd": zstd(data[:100]) + zstd(data[100:]),
                "tabs": data if "profile" in path.name else data.replace(b" ", b"\t  "),
            }
            for name, variant in variants.items():
                with self.subTest(path=path.name, variant=name):
                    self.assertEqual(self.essence(self.write("données 名前.txt", variant)), clean)
                    self.assertEqual(self.essence("-", input=variant, env={**os.environ, "LC_ALL": "de_DE.UTF-8"}), clean)
            with self.subTest(path=path.name, variant="title"):
                self.assertEqual(self.essence("-", input=b"My run of Tuesday\n" + data), (*clean[:-1], 1))

    def test_a_last_line_without_its_end_is_kept_with_a_warning(self):
        stats = self.json("stats", "-", input=POOL.read_bytes()[:-1])
        self.warns("line 170 has no line end", stats)
        self.assertEqual(sum(lane["intervals"] for lane in stats["lanes"]), 168)
        self.call("stats", "--strict", "-", input=POOL.read_bytes()[:-1], status=1)

    def test_joined_files_are_read_whole(self):
        stats = self.json("stats", "-", input=POOL.read_bytes() + (DATA / "swift/blast-1thread/threadpool_info-step5.dat").read_bytes())
        self.warns("line 172: another dump", stats)
        self.assertEqual(sum(lane["intervals"] for lane in stats["lanes"]), 174)
        reports = b"".join(path.read_bytes() for path in self.each(RANKS, "mpiuse*step5.dat"))
        result = self.json("messages", "-", input=reports)
        self.assertEqual((result["matched"], result["warnings"]), (68, []))

    def test_damaged_compression_is_told(self):
        data = (ROOT / "assets/threadpool_info-step5.dat").read_bytes()
        for packed in (gzip.compress(data), zstd(data)):
            stats = self.json("stats", "-", input=packed[:-2000])
            self.warns("cut short", stats)
            self.assertGreater(sum(lane["intervals"] for lane in stats["lanes"]), 4000)
        wrong_sum = bytearray(gzip.compress(data))
        wrong_sum[-6] ^= 1
        self.warns("incorrect data check", self.json("stats", "-", input=bytes(wrong_sum)))

    def test_damaged_compression_in_a_set_loses_the_same_on_any_number_of_cores(self):
        rows = subprocess.run([BUILD / "generate", "pool", "150000", "plain"], capture_output=True, check=True).stdout
        for rank, packed in enumerate(bytearray(zstd(rows)) for _ in range(3)):
            packed[-1] ^= rank == 1
            self.write(f"run/threadpool_info-rank{rank}-step1.dat.zst", bytes(packed))
        alone = self.json("stats", "run", preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]))
        self.warns("zstd data is damaged", alone)
        self.assertEqual(self.json("stats", "run"), alone)

    def test_what_is_no_trace_is_named(self):
        cases = {
            b"": "is empty",
            (HEADER % 2).encode(): "line 2: the file ends with a header but no rows",
            b"# map_function\n# __import__('os').system('x')\nf 0 1 2 3\n": "--cpufreq",
            b"Dear colleague,\n": "not a trace in a known format. laneview reads SWIFT",
            b"# task ntasks min max\n": "thread_stats",
            b"# rank otherrank type\n": "hang diagnostics",
            b'{"name": "package"}': "JSON but not a trace",
            b"\xfd7zXZ\0": "xz -dk",
            b" -2 -1 -1 1 20 30 0 0 0 0 1000\r 1 3 1 0 21 22 0 0 0 0 0\r": "lines that end in CR alone",
            b"BZh9": "bzip2 -dk",
            bytes(257) + b"ustar": "tar -xf",
            POOL.read_text().encode("utf-16"): "iconv",
        }
        for content, words in cases.items():
            self.refused(words, "stats", self.write("input", content))
        self.refused("No such file", "stats", "absent")
        self.refused("cannot be opened together", "stats", POOL, DATA / "ghc/spans.eventlog")

    def test_input_past_a_limit_is_refused_under_a_memory_cap(self):
        cap = dict(preexec_fn=limited(resource.RLIMIT_AS, 2 << 30))
        self.refused("limit of 1 to 65,536", "stats", self.write("a", HEADER % 10**9 + "f 0 1 2 3\n"), **cap)
        self.refused("limit of 1 MiB", "stats", self.write("b", HEADER % 1 + "f" * (3 << 20) + " 0 1 2 3\n"), **cap)
        self.refused("200 times its size", "stats", self.write("c", zstd(b"[{}" + b" " * (300 << 20))), **cap)
        self.refused("limit of 1,000,000", "buckets", POOL, "--every", "1ns", status=2, **cap)
        self.refused("limit", "render", POOL, "--size", "99999x100", "-o", "x.png", status=2, **cap)
        self.warns("cut to it", self.json("stats", self.dump(1, [("f" * 20000, 0, 0, 5)]), **cap))
        long_line = HEADER % 1 + "f 0 1 2 3\n" + "\0" * (2 << 20) + "\nf 0 1 4 5\nbad\n"
        stats = self.json("stats", self.write("d", long_line))
        self.assertEqual((stats["kinds"][0]["count"], re.findall(r"line \d", str(stats["warnings"]))), (2, ["line 4", "line 6"]))

    def test_when_memory_runs_out_what_was_read_stays_usable(self):
        with subprocess.Popen([BUILD / "generate", "pool", "40000000", "plain"], stdout=subprocess.PIPE) as rows:
            stats = self.json("stats", "-", stdin=rows.stdout, preexec_fn=limited(resource.RLIMIT_DATA, 110 << 20))
            rows.kill()
        self.warns("memory ran out, so the load stopped", stats)
        self.assertGreater(sum(kind["count"] for kind in stats["kinds"]), 100_000)


class Output(Case):
    def test_names_stay_text(self):
        names = ['=cmd|"x",<b>&', "\x1b[2J\x07é"]
        dump = self.dump(2, [(name, thread, 0, 1000) for thread, name in enumerate(names)])
        self.assertEqual([row["kind"] for row in self.json("list", dump)["intervals"]], names)
        rows = list(csv.reader(self.call("list", dump, "--csv").stdout.splitlines()))
        self.assertEqual(rows[:2], [["lane", "kind", "start_ns", "end_ns"], ["thread 0", "'" + names[0], "0", "1000"]])
        for command in ("stats", "list", "buckets", "explain"):
            self.assertNotRegex(self.call(command, dump).stdout, "[\x00-\x09\x0b-\x1f]")
        self.call("render", dump, "-o", "x.svg")
        self.assertIn(names[0], [element.text for element in ElementTree.parse(self.tmp / "x.svg").iter()])

    def test_a_failed_write_keeps_the_earlier_file(self):
        for arguments in (["render", "-o", "x.png"], ["render", "-o", "x.pdf"], ["list", "-o", "x.csv"], ["export", "-o", "x.json"], ["explain", "-o", "x.html"]):
            earlier = self.write(arguments[-1], "earlier")
            self.refused("cannot write", *arguments, POOL, preexec_fn=limited(resource.RLIMIT_FSIZE, 2000))
            self.assertEqual((earlier.read_text(), list(self.tmp.iterdir())), ("earlier", [earlier]))
            earlier.unlink()
        with open("/dev/full", "w") as full:
            self.assertEqual(subprocess.run([self.program, "stats", POOL], stdout=full, stderr=subprocess.DEVNULL).returncode, 1)

    def test_an_interrupt_leaves_no_half_file(self):
        dump = self.write("big.dat", subprocess.run([BUILD / "generate", "pool", "1000000", "plain"], capture_output=True).stdout)
        with subprocess.Popen([self.program, "list", dump, "-o", "x.txt"], cwd=self.tmp) as child:
            wait_for_output(child, self.tmp, dump)
            child.send_signal(signal.SIGTERM)
        self.assertEqual((child.returncode, list(self.tmp.iterdir())), (-signal.SIGTERM, [dump]))

    def test_an_input_is_never_written_over(self):
        trace = self.chrome([("f", 1, 0, 1)])
        (self.tmp / "link.json").symlink_to(trace)
        for source, target in ((trace, "trace.json"), (trace, "link.json"), (self.tmp, "trace.json")):
            self.refused("is an input", "export", source, "-o", target)

    def test_a_closed_pipe_ends_quietly(self):
        result = subprocess.run(f"{self.program} list {ROOT}/assets/threadpool_info-step5.dat | head -n 1", shell=True, capture_output=True, text=True)
        self.assertEqual((result.stdout.split()[0], result.stderr), ("start", ""))

    def test_a_dense_lane_that_is_a_quarter_busy_is_drawn_a_quarter_high(self):
        rows = [("scheduler_enqueue", 0, i * 1000, i * 1000 + 250) for i in range(50_000)] + [("scheduler_enqueue", 1, 0, 50_000_000)]
        dump = self.dump(2, rows)
        self.call("render", dump, "-o", "x.png")
        _, lines = self.pixels(self.tmp / "x.png")
        column = "".join("#" if line[1500:1503] == bytes.fromhex("e6d26a") else " " for line in lines)
        quarter, full = map(len, column.split())
        self.assertAlmostEqual(quarter, full / 4, delta=1)
        for form in ("svg", "pdf"):
            self.call("render", dump, "-o", f"x.{form}")
            self.assertLess((self.tmp / f"x.{form}").stat().st_size, 50_000)

    def test_lanes_thinner_than_a_pixel_merge_by_their_share(self):
        shades = []
        for every in (1, 2, 8):
            self.call("render", self.dump(4096, [("Other", t, 0, 1000) for t in range(0, 4096, every)]), "-o", "x.png")
            _, lines = self.pixels(self.tmp / "x.png")
            shades.append(sum(255 - line[1509] for line in lines[200:700]) / 500 / (255 - 0x3F))
        for shade, share in zip(shades, (1, 0.5, 0.15)):
            self.assertAlmostEqual(shade, share, delta=0.05)

    def test_every_chart_is_written_with_its_labels(self):
        charts = [("buckets", RANKS, "buckets of"), ("messages", RANKS, "from rank"), ("balance", POOL, "Efficiency per iteration"), ("render", RANKS, "rank 1")]
        for command, path, words in charts:
            self.call(command, path, "-o", "x.svg")
            self.assertIn(words, "".join(ElementTree.parse(self.tmp / "x.svg").getroot().itertext()))
            self.call(command, path, "--size", "64x64", "-o", "x.png")
            self.assertEqual(self.pixels(self.tmp / "x.png")[0], 64)


class Contract(Case):
    def test_wrong_usage_has_status_2(self):
        cases = [[], ["stats"], ["render", POOL], ["render", POOL, "-o", "x.gif"], ["stats", POOL, "--count", "3"], ["stats", POOL, "--from", "soon"]]
        cases += [["list", POOL, "--lanes", "("], ["list", POOL, "--from", "2", "--to", "1"], ["stats", POOL, "--csv", "--table", "x"], [POOL, "--bogus"]]
        for arguments in cases:
            self.refused("laneview", *arguments, status=2)

    def test_ranges_clip_totals_but_not_listings(self):
        dump = self.dump(1, [("a", 0, 0, 1000), ("b", 0, 2000, 5000)])
        self.assertEqual([k["total_ns"] for k in self.json("stats", dump, "--from", "3us", "--to", "4us")["kinds"]], [1000])
        self.assertEqual([(r["start_ns"], r["end_ns"]) for r in self.json("list", dump, "--from", "3us", "--to", "4us")["intervals"]], [(2000, 5000)])
        cells = self.call("buckets", dump, "--every", "3us", "--by", "class", "--kinds", "b", "--csv").stdout
        self.assertEqual(cells, "lane,bucket,kind,ns\nthread 0,0,work,1000\nthread 0,1,work,2000\n")

    def test_without_a_display_the_error_points_to_render_and_stats(self):
        environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
        self.assertRegex(self.call(POOL, status=1, env=environment).stderr, "laneview render.*laneview stats")

    def test_every_help_has_an_example_and_the_manual_has_every_option(self):
        manuals = [(ROOT / name).read_text().replace("\\-", "-") for name in ("packaging/laneview.1", "docs/commands.md")]
        commands = re.findall(r"^  ([a-z-]+)  ", self.call("--help").stdout.split("Options")[0], re.M)
        self.assertEqual(len(commands), 18)
        for command in commands:
            result = self.call(command, "--help")
            self.assertIn(f"Example:\n  laneview {command}", result.stdout + result.stderr)
            for option in re.findall(r"--[a-z-]+", result.stdout) if commands.index(command) < len(commands) - 3 else []:
                self.assertTrue(all(option in manual for manual in manuals), option)

    def test_the_examples_in_the_readme_and_the_tour_run(self):
        for name in ("assets", "tests"):
            (self.tmp / name).symlink_to(ROOT / name)
        text = (ROOT / "README.md").read_text() + (ROOT / "docs/first-investigation.md").read_text()
        examples = re.findall(r"^    (?:build/)?laneview ([a-z-]+ .*)", text, re.M)
        self.assertGreater(len(examples), 5)
        (build,) = re.findall(r"^    (cc .*)", text, re.M)
        subprocess.run(shlex.split(build), cwd=self.tmp, check=True)
        for example in examples:
            if example.startswith("record") and not (BUILD / "liblaneview-record.so").exists():
                self.skipTest("the recorder is built on x86-64 alone")
            self.call(*shlex.split(example, comments=True))

    def test_an_installed_program_needs_no_source_tree_and_uninstalls_whole(self):
        make = ["make", "-s", "-C", ROOT, f"BUILD={BUILD}", f"DESTDIR={self.tmp}/root", "PREFIX=/opt/x", "-o", f"{BUILD}/laneview", "-o", f"{BUILD}/laneview-mpi", "-o", f"{BUILD}/liblaneview-record.so"]
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS"))}
        subprocess.run([*make, "install"], check=True, env=environment)
        installed = {path.name for path in self.tmp.glob("root/opt/x/**/*")}
        self.assertTrue({"laneview", "laneview-mpi", "laneview.1", "laneview-mpi.1", "laneview.desktop", "laneview.svg"} <= installed)
        subprocess.run([self.tmp / "root/opt/x/bin/laneview", "render", POOL, "-o", "x.png"], cwd=self.tmp, check=True)
        if (BUILD / "liblaneview-record.so").exists():
            subprocess.run([self.tmp / "root/opt/x/bin/laneview", "record", "-o", "x.lanes", "--", "true"], cwd=self.tmp, check=True)
        subprocess.run([*make, "uninstall"], check=True, env=environment)
        self.assertEqual([path for path in self.tmp.glob("root/**/*") if not path.is_dir()], [])

class Layers(Case):
    def check(self, files):
        for name, text in files.items():
            self.write(f"src/{name}", text)
        return subprocess.run([ROOT / "scripts/check-layers", self.tmp / "src"], capture_output=True, text=True)

    def test_each_rule_can_fail(self):
        sound = {"model/storage.h": "", "view/view.h": "", "read/ghc/keys.h": "", "base/a.c": "/* shift_ns */\n"}
        self.assertEqual(self.check(sound).returncode, 0)
        result = self.check({
            "model/up.c": '#include "view/view.h"\n',
            "analysis/in.c": '#include "model/storage.h"\n#include "read/ghc/keys.h"\nchar *x = "MPI_Wait";\n',
            "view/shift.c": "int f(void) {\n    return lane->shift_ns;\n}\n",
            "base/a.c": "void a(void) {\n    b();\n}\n",
            "base/b.c": "void b(void) {\n    a();\n}\n",
        })
        self.assertEqual(result.returncode, 1)
        for words in ("above it", "sealed", "know a format", "what names mean", "shifted by the model", "circle"):
            self.assertIn(words, result.stdout)
