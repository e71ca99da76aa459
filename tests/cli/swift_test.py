import gzip
import random
import re
import shutil

from support import DATA, POOL, RANKS, Case, by_name, on_samples, tsv


def sections(text):
    """The tables of SWIFT's analysis scripts: {heading: {name: figures}}."""
    tables, table = {}, {}
    for line in text.splitlines():
        if re.match(r"# (Thread :|All threads|By SID|Time (before|after|between)|All deadtimes)", line):
            table = tables.setdefault(" ".join(line[2:].replace(":", " ").split()[:2]), {})
        elif ":" in line and not line.startswith("#"):
            name, figures = line.rsplit(":", 1)
            if re.fullmatch(r"[-\d. ]+", figures):
                table[" ".join(name.split()).removesuffix("/none")] = [float(f) for f in figures.split()]
    return tables


class Totals(Case):
    def same_ms(self, ns, ms, count=1):
        self.assertAlmostEqual(ns / 1e6, ms, delta=0.000051 + count**0.5 * 2e-6 + abs(ms) * 1e-6)

    def compare_kinds(self, stats, table):
        table = {name.replace("(null)", "(unnamed function)"): figures for name, figures in table.items()}
        self.assertEqual({k["name"]: k["count"] for k in stats["kinds"]}, {n: f[0] for n, f in table.items()})
        for kind in stats["kinds"]:
            for key, ms in zip(("min_ns", "max_ns", "total_ns"), table[kind["name"]][1:]):
                self.same_ms(kind[key], ms, kind["count"])

    def compare(self, dump, text, prefix, flags):
        # The script of 0.9.0 and the program of 0.9.0 spell one type differently.
        tables = sections(text.replace("hydro_end_force", "end_hydro_force") if flags else text)
        stats = self.json("stats", dump, "--lanes", f"^{prefix}", *flags)
        self.compare_kinds(stats, tables["All threads"])
        lanes = by_name(stats["lanes"])
        for thread, figures in list(tables["Time between"].items())[:-1]:
            lane = lanes[prefix + thread]
            self.same_ms(lane["dead_before_ns"], tables["Time before"][thread][0])
            if "pinned" not in str(dump):  # there the script's dead time is negative
                self.same_ms(lane["dead_after_ns"], tables["Time after"][thread][0])
                self.same_ms(lane["dead_between_ns"], figures[3], figures[0])
                self.same_ms(lane["dead_ns"], tables["All deadtimes"][thread][3], figures[0])
                self.assertEqual(max(lane["gaps"], 1), figures[0])
        for heading in [h for h in tables if h.startswith("Thread")][:3]:
            only = self.json("stats", dump, "--lanes", f"^{prefix}{heading.lower()}$", *flags)
            self.compare_kinds(only, tables[heading])
        return stats, tables

    @on_samples
    def agree_with_the_analysis_scripts(self, root):
        for expected in self.each(root, "swift/expected/*/*.analyse.txt"):
            (dump,) = (root / "swift" / expected.parent.name).glob(expected.name.replace("analyse.txt", "dat*"))
            flags = ["--swift-release", "0.9.0"] if "v0.9.0" in str(dump) else []
            ranks = re.split(r"^# Rank \d+\n", expected.read_text(), flags=re.M)
            with self.subTest(dump):
                for rank, text in enumerate(ranks[1:]):
                    self.compare(dump, text, f"rank {rank}, ", flags)
                if len(ranks) == 1:
                    stats, tables = self.compare(dump, ranks[0], "", flags)
                    self.assertEqual(stats["warnings"], [])
                    self.same_ms(stats["extent_ns"], float(re.search(r"Data range: +([\d.]+)", ranks[0])[1]))
                    tasks = [c["value"] for c in stats["counts"] if c["name"] == "tasks"]
                    self.assertEqual(tasks, [f[0] for f in tables.get("By SID", {}).values() if f[0]])

    @on_samples
    def readouts_agree_with_the_old_viewer(self, root):
        for expected in self.each(root, "swift/expected/*/*.readouts.tsv"):
            (dump,) = (root / "swift" / expected.parent.name).glob(expected.name.replace("readouts.tsv", "dat*"))
            threads = self.json("stats", dump)["capacity"]
            for time, y, readout in tsv(expected)[1:]:
                lane = "whole calls" if int(y) == threads + 1 else f"thread {int(y) - 1}"
                ns = round(float(time) * 1e6)
                found = self.json("list", dump, "--lanes", f"^{lane}$", "--from", f"{ns}ns", "--to", f"{ns + 1}ns")
                with self.subTest(dump=dump, time=time):
                    self.assertEqual(len(found["intervals"]), readout != "none")
                    for row in found["intervals"]:
                        name, start, end = re.fullmatch(r"(.*),  tic/toc =  (\S+) / (\S+)", readout).groups()
                        self.assertEqual(row["kind"], name.replace("(null)", "(unnamed function)"))
                        self.assertAlmostEqual(row["start_ns"], float(start) * 1e6, delta=501)
                        self.assertAlmostEqual(row["end_ns"], float(end) * 1e6, delta=501)

    def test_shuffled_rows_give_the_same_result(self):
        lines = POOL.read_text().splitlines(keepends=True)
        rows = lines[2:]
        random.Random(1).shuffle(rows)
        shuffled = self.write("shuffled.dat", "".join(lines[:2] + rows))
        self.assertEqual(self.json("list", shuffled), self.json("list", POOL))

    def test_idle_threads_have_lanes_and_calls_add_nothing(self):
        stats = self.json("stats", self.dump(3, [("f_mapper", 2, 10, 30), ("f_mapper", -1, 0, 40)]))
        lanes = [(lane["name"], lane["role"], lane["busy_ns"]) for lane in stats["lanes"]]
        threads = [("thread 0", "thread", 0), ("thread 1", "thread", 0), ("thread 2", "thread", 20)]
        self.assertEqual(lanes, [("whole calls", "summary", 40), *threads])
        self.assertEqual([(k["name"], k["count"], k["total_ns"]) for k in stats["kinds"]], [("f", 1, 20)])

    def test_busy_time_of_pinned_threads_is_their_union(self):
        dump = DATA / "swift/cosmo-pinned/thread_info-step1.dat.zst"
        for lane in self.json("stats", dump)["lanes"]:
            covered = end = 0
            for row in self.json("list", dump, "--lanes", lane["name"])["intervals"]:
                covered += max(row["end_ns"] - max(row["start_ns"], end), 0)
                end = max(end, row["end_ns"])
            self.assertEqual(lane["busy_ns"], covered)

    def test_names_without_label_files_are_called_a_guess(self):
        self.warns("guess", self.json("stats", DATA / "swift/blast-v0.9.0/thread_info-step8.dat"))


class Steps(Case):
    def test_a_folder_opens_its_first_step_with_a_timeline(self):
        stats = self.json("stats", RANKS)
        self.assertEqual((stats["step"], stats["capacity"], stats["warnings"]), (5, 4, []))
        self.assertIn("0, 8", stats["notes"][0])
        self.assertEqual(sum(lane["intervals"] for lane in stats["lanes"]), 93 + 161 + 1208)
        steps = self.json("stats", RANKS, "--steps")["steps"]
        self.assertEqual([(s["step"], s["messages"]) for s in steps], [(0, 864), (5, 68), (8, 228)])
        self.refused("its steps are 0, 5, 8", "stats", RANKS, "--step", 6)

    def test_a_bad_file_in_a_set_is_named_and_the_rest_opens(self):
        run = shutil.copytree(RANKS, self.tmp / "run")
        (run / "threadpool_info-rank0-step5.dat").write_text("")
        shutil.copy(POOL, run / "threadpool_info-rank1-step5.dat")
        report = run / "mpiuse_report-rank1-step5.dat"
        report.write_bytes(report.read_bytes()[:4000])
        result = self.json("messages", run)
        for words in ("rank0-step5.dat is empty", "another run or step", "rank1-step5.dat: line", "rank 1 is cut"):
            self.warns(words, result)
        self.assertTrue(0 < result["matched"] < 68)

    def copy(self, pattern="*"):
        run = self.tmp / "run"
        shutil.rmtree(run, ignore_errors=True)
        run.mkdir()
        for path in [*self.each(RANKS, pattern), *self.each(RANKS, "task_labels*")]:
            shutil.copy(path, run)
        return run

    @on_samples
    def every_whole_run_opens_without_a_warning(self, root):
        for run in {path.parent for path in self.each(root, "swift/*/task_labels*")}:
            self.assertEqual(self.json("stats", run, "--steps")["warnings"], [], run)

    def test_files_cut_at_a_line_end_are_named(self):
        for name, lines in (("thread_info_MPI-step5.dat", 700), ("threadpool_info-rank1-step5.dat", 80)):
            run = self.copy()
            (run / name).write_text("".join((RANKS / name).read_text().splitlines(keepends=True)[:lines]))
            stats = self.json("stats", run)
            (warning,) = stats["warnings"]
            self.assertTrue(name in warning and "may be cut" in warning and stats["incomplete"], warning)
        (run / name).unlink()
        self.warns("the threadpool dump of rank 1 is missing", self.json("stats", run))

    def test_joined_reports_give_each_step_its_own_rows(self):
        run = self.copy("thread*")
        (run / "all.dat").write_text("".join(path.read_text() for path in self.each(RANKS, "mpiuse*")))
        joined, clean = self.json("messages", run), self.json("messages", RANKS)
        self.assertIn("all.dat: rows that are not of step 5", joined.pop("notes")[0])
        clean.pop("notes")
        self.assertEqual(joined, clean)
        shutil.copy(RANKS / "mpiuse_report-rank0-step5.dat", run)
        result = self.json("messages", run)
        self.assertEqual((result["matched"], result["unmatched_sends"]), (68, 0))
        self.warns("all.dat: rows that have been read already", result)

    def test_joined_reports_beside_a_dump_without_a_step_need_to_be_told_it(self):
        dump = self.write("tasks.dat", (RANKS / "thread_info_MPI-step5.dat").read_text())
        joined = self.write("all.dat", "".join(path.read_text() for path in self.each(RANKS, "mpiuse*")))
        arguments = ("messages", dump, joined, "--swift-release", "2026.04")
        self.warns("give --step N", self.json(*arguments))
        result = self.json(*arguments, "--step", 5)
        self.assertEqual((result["matched"], result["warnings"]), (68, []))
        self.assertEqual(self.json("messages", joined, "--step", 8)["matched"], 228)

    def test_the_reports_of_a_hang_stay_out_of_the_healthy_steps(self):
        run = self.copy("thread*")
        shutil.copy(RANKS / "mpiuse_report-rank0-step8.dat", run / "mpiuse-error-report-rank0.txt")
        result = self.json("messages", run)
        self.assertEqual((result["unmatched_sends"], result["warnings"]), (0, []))
        self.assertIn("the step that hung", result["notes"][0])

    def test_a_wrong_guess_at_the_names_is_not_taken_for_a_cut(self):
        run = self.copy("*step5.dat")
        for path in list(run.iterdir()):
            path.write_text(re.sub(r"(?m)(^ \d+ \d+ |send |recv )2([34]) ", r"\g<1>3\2 ", path.read_text()))
            if "labels" in path.name:
                path.unlink()
        (warning,) = self.json("messages", run)["warnings"]
        self.assertIn("guess", warning)

    def test_reports_of_another_step_are_named(self):
        run = self.copy("*step5.dat")
        shutil.copy(RANKS / "mpiuse_report-rank1-step8.dat", run / "mpiuse_report-rank1-step5.dat")
        self.warns("rank1-step5.dat: rows that are not of step 5, the first being of step 8", self.json("stats", run))
        shutil.copy(RANKS / "mpiuse_report-rank0-step8.dat", run / "mpiuse_report-rank0-step5.dat")
        self.warns("rank0-step5.dat: it has rows after the end of the task dump's step", self.json("stats", run))

    def test_a_resumed_run_counts_its_steps_otherwise_than_its_names(self):
        run = self.copy("*step5.dat")
        for path in self.each(run, "*step5.dat"):
            path.rename(str(path).replace("step5", "step1"))
        result = self.json("messages", run)
        self.assertEqual((result["matched"], result["warnings"]), (68, []))

    def test_a_dump_without_a_step_displaces_none_that_has_one(self):
        clean = self.json("list", RANKS)["intervals"]
        for pattern, words in (("*", "its name has no step"), ("*step5.dat", "has been read already")):
            run = self.copy(pattern)
            shutil.copy(DATA / "swift/blast-2threads/thread_info-step5.dat", run / "tasks.dat")
            result = self.json("list", run)
            self.assertEqual(result["intervals"], clean)
            self.assertRegex(result["warnings"][0], f"tasks.dat: .*{words}")

    def test_a_packed_run_keeps_its_task_names(self):
        run = self.copy()
        for path in list(run.iterdir()):
            self.write(f"run/{path.name}.gz", gzip.compress(path.read_bytes()))
            path.unlink()
        self.assertEqual(self.json("stats", run), self.json("stats", RANKS))

    def test_a_step_of_reports_alone_borrows_the_tick_rate(self):
        result = self.json("messages", RANKS, "--step", 8)
        self.assertEqual((result["matched"], result["negative_delays"]), (228, 0))
        self.assertIn("the tick rate is taken from", result["notes"][0])
        given = self.json("messages", RANKS, "--step", 8, "--cpufreq", 2596098019)
        self.assertAlmostEqual(result["delays"][0]["mean_delay_ns"] / given["delays"][0]["mean_delay_ns"], 1, places=4)


class Messages(Case):
    def test_alignment_leaves_no_negative_delay(self):
        self.assertEqual(self.json("messages", RANKS, "--align", "step")["negative_delays"], 32)
        result = self.json("messages", RANKS)
        self.assertEqual((result["matched"], result["bytes"], result["negative_delays"]), (68, 168320, 0))
        self.assertEqual([(p["from"], p["to"], p["count"]) for p in result["pairs"]], [(0, 1, 32), (1, 0, 36)])
        self.assertTrue(all("thread" in m["from_lane"] and "thread" in m["to_lane"] for m in result["slowest"]))

    @on_samples
    def true_offsets_lie_within_the_bounds(self, root):
        for tasks in self.each(root, "swift/*/thread_info_MPI-*.dat"):
            step = tasks.name.split("-")[1]
            added, rates, lines = [7 * 10**11, 3 * 10**13, 12345678901, 10**12], {}, []
            for fields in map(str.split, tasks.read_text().splitlines()):
                rank = int(fields[0])
                rates.setdefault(rank, int(fields[12]))
                fields[5:7] = [str(int(tick) + added[rank]) for tick in fields[5:7]]
                lines.append(" ".join(fields) + "\n")
            moved = self.write(tasks.name, "".join(lines))
            result = self.json("messages", moved, *self.each(tasks.parent, f"mpiuse*{step}"))
            self.assertEqual(result["negative_delays"], 0)
            for rank, (low, high) in enumerate(result["clock_offset_bounds_ns"]):
                truth = (added[0] - added[rank]) * 10**9 / rates[rank]
                self.assertTrue(low <= truth <= high and high - low < 10**8, (tasks, rank, low, truth, high))
                self.assertTrue(low <= result["clock_offsets_ns"][rank] <= high)

    def test_reports_alone_give_counts_and_ask_for_the_tick_rate(self):
        reports = self.each(RANKS, "mpiuse*step[58].dat")
        result = self.json("messages", *reports)
        self.assertEqual((result["matched"], result["negative_delays"]), (68 + 228, None))
        self.assertIn("--cpufreq", result["notes"][0])
        self.refused("no tick rate", "messages", *reports, "--to", "1ms")
        self.assertEqual(self.json("messages", *reports, "--cpufreq", "2596098019")["negative_delays"], 0)

    def test_unmatched_ends_have_a_cause(self):
        first, second = self.each(RANKS, "mpiuse*step5.dat")
        result = self.json("messages", first)
        self.assertEqual((result["unmatched_sends"], result["unmatched_receives"]), (32, 36))
        self.warns("the report of rank 1 is missing", result)
        text = re.sub(r"(xv 9 . 151 -?)10240", r"\g<1>999", second.read_text())
        text = re.sub(r".* recv 24 xv 9 0 163 .*\n", "", text)
        result = self.json("messages", first, self.write(second.name, text))
        self.assertEqual((result["matched"], result["never_completed"]), (66, 1))
        self.warns("size mismatch", result)
        self.warns("posted but never completed", result)

    @on_samples
    def match_mpireports_is_byte_for_byte(self, root):
        for expected in self.each(root, "swift/expected/*/match-*.txt"):
            run = root / "swift" / expected.parent.name
            steps = "".join(re.match(r"match-steps?(\d)(?:and(\d))?", expected.name).groups(""))
            ranks = "0" if "only" in expected.name else "0-2" if "without" in expected.name else "0-9"
            reports = sorted(path.name for path in self.each(run, f"mpiuse_report-rank[{ranks}]-step[{steps}].dat"))
            result = self.call("match-mpireports", *["-v"] * ("-v" in expected.name), *reports, cwd=run)
            self.assertEqual(result.stdout, expected.read_text(), expected)
            for sign, words in (("only", "have no send"), ("and", "mix 2 steps"), ("step0", "pairs them in order"))[: 2 if "and" in expected.name else 3]:
                self.assertEqual(words in result.stderr, sign in expected.name.replace("without", "only"), expected)

    def test_match_mpireports_names_what_is_no_report(self):
        for wrong in (RANKS, POOL):
            self.refused("none of the inputs is an MPI-use report", "match-mpireports", wrong)
        result = self.call("match-mpireports", POOL, *self.each(RANKS, "mpiuse*step5.dat"))
        self.assertEqual(len(result.stdout.splitlines()), 68)
        self.assertIn(f"{POOL} is not an MPI-use report", result.stderr)

    def test_match_mpireports_keeps_tabs_and_shows_controls(self):
        rows = ("1 1 0 5 0 1 send 23 é\33 9 1 7 8 8", "2 2 0 5 1 0 recv 24 é\33 9 0 7 -8 0")
        path = self.write("report", "".join(row.replace(" ", "\t") + "\n" for row in rows))
        expected = " ".join(row.replace(" ", "\t").replace("\33", "␛") for row in rows)
        self.assertEqual(self.call("match-mpireports", path).stdout, expected + "\n")

    def test_match_mpireports_equals_a_search_of_all_rows(self):
        dice = random.Random(4)
        for count in (0, 3, 40, 900):
            files, ends = [[], [], []], []
            for tick in range(count):
                to, source, tag, size = (dice.choice(c) for c in ((0, 1, 33, "01"), (2, 700), range(count // 20 + 1), (8, 4096)))
                name = dice.choice(("xv", "a_name_longer_than_two_chunks_of_a_copy"))
                send, posted = dice.random() < 0.5, dice.random() < 0.5
                ranks, kind = ((source, to), "send") if send else ((to, source), "recv")
                row = (tick, tick, 0, 5, *ranks, kind, 23, name, 9, int(posted), tag, size if posted else -size, 0)
                line = dice.choice(("\t", "  ", " ", " ", " ")).join(map(str, row))
                files[3 * tick // count].append(line + "\n")
                if send == posted:
                    ends.append((f"{to}/{source}/{name}/{tag}/{size}", send, line))
            expected = ""
            for key in dict.fromkeys(key for key, send, _ in ends if send):
                sends, receives = ([line for k, send, line in ends if (k, send) == (key, side)] for side in (True, False))
                if not receives:
                    expected += f"# ERROR: missing recv key:  {key}\n"
                elif len(sends + receives) > 2:
                    expected += f"# ERROR: found  {len(sends)} / {len(receives)}  matches for key:  {key}  should be 1/1\n"
                else:
                    expected += f"{sends[0]} {receives[0]}\n"
            paths = [self.write(f"report{i}", "".join(lines)) for i, lines in enumerate(files)]
            self.assertEqual(self.call("match-mpireports", *paths).stdout, expected)
