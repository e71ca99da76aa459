"""A real window under an Xvfb of its own, driven by xdotool. A test waits for what it expects, never for a time."""

import json
import math
import os
import re
import shlex
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

from support import BUILD, DATA, LANEVIEW, POOL, RANKS, ROOT, Case

MS = 1_000_000
WIDTH, HEIGHT = 1200, 700
CHART_LEFT, CHART_RIGHT, FIRST_LANE_Y, LANE_PX = 120, 858, 120, 120
YELLOW = bytes.fromhex("e6d26a")


class WindowCase(Case):
    renderer = "gl"

    def start_display(self, *flags):
        if "-DHAVE_GUI" not in (BUILD / "flags").read_text():
            self.skipTest("built without the window")
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", *flags]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(lambda: (server.terminate(), server.communicate()))
        self.environment = {k: v for k, v in os.environ.items() if not re.search("DISPLAY|SCALE|SDL_", k)}
        self.environment["DISPLAY"] = ":" + server.stdout.readline().decode().strip()

    def tool(self, *command):
        return subprocess.run(list(map(str, command)), env=self.environment, capture_output=True, text=True, timeout=60).stdout

    def do(self, commands):
        self.tool("xdotool", *commands.split())

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, (self.tmp / "err").read_text() + self.printed()[-500:])
            time.sleep(0.03)
        return result

    def titled(self, pattern):
        self.window = self.until(lambda: self.tool("xdotool", "search", "--onlyvisible", "--name", pattern)).split()[0]

    def open(self, *arguments, title="[^)] - laneview$", **options):
        if not hasattr(self, "environment"):
            self.start_display()
        with open(self.tmp / "out", "w") as out, open(self.tmp / "err", "w") as err:
            command = [LANEVIEW, "--renderer", self.renderer, *map(str, arguments)]
            self.child = child = subprocess.Popen(command, env=self.environment, stdout=out, stderr=err, cwd=self.tmp, **options)
        self.addCleanup(lambda: (child.kill(), child.wait()))
        if title:
            self.titled(title)
            self.do("mousemove 600 650")

    def still_screen(self):
        def still():
            first = self.screen()
            time.sleep(0.4)
            return first == self.screen() and first

        return self.until(still)

    def printed(self):
        return (self.tmp / "out").read_text()

    def prints(self, text):
        self.until(lambda: text in self.printed())

    def quits(self, status=0):
        self.do("key q")
        self.assertEqual(self.child.wait(60), status, (self.tmp / "err").read_text())

    def listing(self):
        """Presses Space, and returns the view's ends in ms and the lines listed."""
        before = len(self.printed())
        self.do("key space")
        found = self.until(lambda: re.search(r"range: (\S+) -> (\S+)\n((?:.+\n)*)\n", self.printed()[before:]))
        return float(found[1]), float(found[2]), found[3].splitlines()

    def clipboard(self):
        return self.tool("xclip", "-o", "-selection", "clipboard")

    def paste(self, key, text):
        """Into the box that the key opens, and presses Enter."""
        subprocess.run(["xclip", "-selection", "clipboard"], input=text.encode(), env=self.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.until(lambda: self.clipboard() == text.replace("\r", ""))
        self.do(f"type {key}")
        self.do("key ctrl+u ctrl+v Return")

    def copies(self, text):
        self.until(lambda: self.do("key ctrl+c") or self.clipboard() == text)

    def screen(self):
        self.tool("import", "-window", "root", self.tmp / "screen.ppm")
        return self.pixels(self.tmp / "screen.ppm")[1]

    def append(self, path, text):
        with open(path, "ab") as out:
            out.write(text if isinstance(text, bytes) else text.encode())

    def simple(self):
        return self.dump(2, [("scheduler_enqueue", 0, 0, 40 * MS), ("late", 1, 60 * MS, 100 * MS), ("dot", 1, 20 * MS, 20 * MS + 5)])

    def point(self, ms, lane):
        return f"mousemove {round(CHART_LEFT + (CHART_RIGHT - CHART_LEFT) * (ms + 1) / 102)} {FIRST_LANE_Y + LANE_PX * lane}"


class Basics:
    def test_a_click_prints_the_readout_even_of_a_bar_narrower_than_a_pixel(self):
        self.open(self.simple())
        self.do(f"{self.point(30, 1)} click 1 {self.point(20, 2)} click 1 {self.point(50, 2)} click 1")
        self.prints("scheduler_enqueue,  tic/toc =  0.000 / 40.000\ndot,  tic/toc =  20.000 / 20.000\nnone\n")
        self.quits()

    def test_a_half_delivered_pipe_is_drawn_picked_and_quit(self):
        self.open("-", title=r"\(loading\)", stdin=subprocess.PIPE)
        self.addCleanup(self.child.stdin.close)
        self.child.stdin.write(self.simple().read_bytes() + b"half 0 1 11")
        self.child.stdin.flush()
        # During a load, the empty lane of whole calls keeps its full height.
        self.until(lambda: self.screen()[FIRST_LANE_Y + 2 * LANE_PX][900:903] == YELLOW)
        self.do(f"{self.point(80, 3)} click 1")
        self.prints("late,  tic/toc =  60.000 / 100.000")
        self.child.stdin.write(b"00000000 1200000000\n")
        self.child.stdin.flush()
        self.until(lambda: self.listing()[1] == 202)
        self.quits()


class Gl(Basics, WindowCase):
    def test_motion_reads_out_without_printing(self):
        self.open(self.simple(), "-m")
        self.do(self.point(80, 2))
        self.copies("late,  tic/toc =  60.000 / 100.000")
        self.assertEqual(self.printed(), "pool.dat: 2 threads, 3 intervals, 100.0 ms\n")

    def test_motion_follows_keys_and_a_load_under_a_resting_pointer(self):
        self.open("-m", "--follow", "-l", 100, dump := self.simple())
        self.do(self.point(50, 1))
        self.copies("none")
        self.append(dump, f"grown 0 1 {10**9 + 45 * MS} {10**9 + 55 * MS}\n")
        self.copies("grown,  tic/toc =  45.000 / 55.000")
        self.do("key Left Left")
        self.copies("scheduler_enqueue,  tic/toc =  0.000 / 40.000")

    def test_the_window_waits_neither_for_the_disk_nor_for_a_stuck_load(self):
        self.start_display()
        self.environment.update(self.shim("stuck-disk"), MESA_SHADER_CACHE_DIR=str(self.tmp / "cache"))
        self.open(self.simple())
        self.do(f"{self.point(30, 1)} click 1 key z key question key Escape key ctrl+s")
        self.until(lambda: "Saved" in (self.tmp / "err").read_text())
        self.write("stuck", "")
        self.do("key r")
        self.until(lambda: "is stuck" in (self.tmp / "err").read_text())
        before = self.still_screen()
        self.do("key r key t")
        self.until(lambda: self.screen() != before)
        self.quits()
        self.assertNotIn("the window waits", (self.tmp / "err").read_text())

    def test_a_packed_file_that_is_copied_over_is_told_of_and_can_be_loaded_again(self):
        self.call("pack", DATA / "swift/cosmo-64threads", "-o", "a.lanes")
        self.call("pack", self.simple(), "-o", "b.lanes")
        for keys in "", "key z Tab Tab plus minus 2 1 " * 3:
            shutil.copy(self.tmp / "a.lanes", self.tmp / "open.lanes")
            self.open("open.lanes")
            self.do(keys)
            shutil.copy(self.tmp / "b.lanes", self.tmp / "open.lanes")
            self.titled(r"\(error\)")
            self.until(lambda: re.search("open.lanes was .* while it was open.*Press R", (self.tmp / "err").read_text()))
            self.do("key r")
            self.prints("pool.dat: 2 threads")
            self.quits()

    def test_keys_and_the_mouse_move_the_view(self):
        self.open(self.simple(), "-l", 10, "-v")
        self.assertIn("Number of threads:  2\nCPU frequency: 1000000000.0\n# Min tic =  1000000000\n", self.printed())
        self.assertEqual(self.listing()[:2], (-0.1, 10.1))
        self.do("key Right Right")
        self.assertEqual(self.listing(), (1.94, 12.14, ["scheduler_enqueue,  tic/toc =  0.000 / 40.000"]))
        self.do("key Home")
        self.do(f"{self.point(50, 1)} mousedown 3 {self.point(70, 2)} mouseup 3")
        self.assertEqual([round(end) for end in self.listing()[:2]], [50, 70])
        self.do("click 4 key plus")
        left, right, _ = self.listing()
        self.assertAlmostEqual(right - left, 20 / 1.3 / 1.5, delta=0.2)
        self.do("key BackSpace BackSpace")
        self.assertEqual(self.listing()[:2], (-1, 101))

    def test_space_lists_every_row_as_the_old_viewer_does_and_the_five_that_it_drops(self):
        self.open(DATA / "swift/cosmo-64threads/threadpool_info-step1.dat.zst")
        self.do("key space")
        self.quits()
        ours = [line for line in self.printed().splitlines() if "tic/toc" in line]
        old = self.tool("zstd", "-dc", DATA / "swift/expected/cosmo-64threads/threadpool_info-step1.spacebar.txt.zst")
        self.assertEqual(len(ours), 72421)
        theirs = Counter(line for line in old.splitlines() if "tic/toc" in line)
        self.assertEqual((sum(theirs.values()), theirs - Counter(ours)), (72416, Counter()))

    def test_a_selected_range_a_search_and_a_finding_can_be_gone_to(self):
        self.open(self.simple())
        self.do(f"{self.point(10, 1)} keydown shift mousedown 1 {self.point(30, 1)} mouseup 1 keyup shift key f")
        self.assertEqual([round(end) for end in self.listing()[:2]], [8, 32])
        self.do("key Escape slash d period t Return")
        self.copies("dot,  tic/toc =  20.000 / 20.000")
        self.do("key Escape Escape Tab Tab")
        self.until(lambda: self.do("key Home mousemove 1000 203 click 1") or self.listing()[0] > 0)
        cause = self.json("explain", self.simple())["causes"][0]
        start, end = cause["start_ns"] / MS, cause["end_ns"] / MS
        self.assertAlmostEqual(self.listing()[0], start - 0.6 * (end - start), 3)

    def test_a_recording_leads_to_its_source_line_and_to_the_run_after_the_fix(self):
        if not (BUILD / "liblaneview-record.so").exists():
            self.skipTest("the recorder is built on x86-64 alone")
        shutil.copytree(ROOT / "tests/programs", self.tmp / "code")
        subprocess.run(["cc", "-O2", "-g", "-D_GNU_SOURCE", "-pthread", self.tmp / "code/stages.c", "-o", self.tmp / "stages"], check=True)
        self.call("record", "-o", "run.lanes", "--", "./stages")
        cause = self.json("explain", "run.lanes")["causes"][0]
        source = (self.tmp / "code" / Path(cause["file"]).name).read_text().splitlines()

        def details(*texts):
            self.until(lambda: self.do("key ctrl+d") or all(text in self.clipboard() for text in texts))

        self.open("run.lanes")
        self.do("key shift+d")
        details(cause["text"], f"{cause['line']}\t{source[cause['line'] - 1]}\t")
        before = self.listing()
        self.do("key shift+f")
        self.until(lambda: self.do("key y") or self.listing()[2] != before[2])
        self.quits()
        shutil.rmtree(self.tmp / "code")
        self.open("run.lanes")
        self.do("key shift+d")
        details("is not here")

    def test_notes_and_the_view_come_back_and_a_damaged_file_is_left_alone(self):
        path = self.simple()
        kept, before = self.tmp / f".{path.name}.view", path.read_bytes()
        self.open(path)
        self.do(f"{self.point(30, 1)} click 1 key shift+p shift+m q u i p Return plus plus ctrl+k")
        zoomed = self.listing()[:2]
        self.quits()
        text = kept.read_text()
        self.assertRegex(text, r"^laneview view 1\ntrace 3 100000000\nview .*\npin .*0\nnote 0 40000000 quip\n$")
        kept.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").replace("note ", "note\t").encode())
        self.open(path)
        self.until(lambda: self.listing()[:2] == zoomed)
        self.do("key ctrl+k")
        self.quits()
        self.assertEqual((kept.read_bytes(), path.read_bytes()), (text.encode(), before))
        kept.write_text(text + "note soon\n")
        self.open(path)
        self.until(lambda: self.listing()[:2] == zoomed)
        self.do("key ctrl+k")
        self.quits()
        self.assertEqual(kept.read_text(), text + "note soon\n")
        kept.write_text(text)
        self.open(path)
        self.until(lambda: self.listing()[:2] == zoomed)
        kept.write_text(text + "note 1 2 theirs\n")
        self.do("key shift+m o u r s Return r")
        self.until(lambda: self.do("key ctrl+k") or "ours" in kept.read_text())
        self.assertEqual(sorted(re.findall(r"note \S+ \S+ (.*)", kept.read_text())), ["ours", "quip", "theirs"])

    def test_steps_change_and_a_reload_keeps_the_view(self):
        run = shutil.copytree(RANKS, self.tmp / "run")
        shutil.copy(POOL, run / "threadpool_info-rank0-step8.dat")
        self.open(run, title="step 5 - laneview")
        self.do("key bracketright")
        self.titled("step 8 - laneview")
        self.do("key plus plus")
        before = self.listing()
        self.do("key r")
        self.until(lambda: self.printed().count("run, step 8") == 2)
        self.assertEqual(self.listing(), before)

    def test_two_runs_move_together_and_line_up_on_a_pick(self):
        old, new = (self.dump(1, [("a", 0, 0, 10 * MS), ("b", 0, at * MS, 100 * MS)], f"{at}.dat") for at in (60, 30))
        self.open(new, "--against", old)
        self.until(lambda: self.printed().count("2 intervals") == 2)
        self.do("key plus plus")
        zoomed = self.listing()
        self.do("key y")
        self.assertEqual(self.listing()[:2], zoomed[:2])
        self.do("key y slash b Return")
        self.copies("b,  tic/toc =  30.000 / 100.000")
        self.do("key u")
        start = self.listing()[0]
        self.do("key y")
        self.assertAlmostEqual(self.listing()[0], start + 30, 3)

    def test_a_call_in_the_tree_leads_to_its_interval(self):
        self.open(self.simple())
        before = self.screen()
        self.do("key 2")
        self.until(lambda: self.screen()[140].count(YELLOW) > 300 > before[140].count(YELLOW))
        self.do("key j g")
        self.copies("late,  tic/toc =  60.000 / 100.000")

    def test_a_tooltip_comes_when_the_pointer_rests(self):
        self.open(self.simple())
        self.listing()
        below = slice(FIRST_LANE_Y + LANE_PX + 60, FIRST_LANE_Y + 2 * LANE_PX)
        before = self.screen()[below]
        self.do(self.point(30, 1))
        self.until(lambda: self.screen()[below] != before)
        self.assertNotIn("\nscheduler_enqueue", self.printed().split("Tasks in")[0])

    def test_a_costly_search_holds_up_neither_keys_nor_a_signal(self):
        names = [dict(ph="X", name=f"{'word ' * 200}{n}", pid=1, tid=1, ts=n, dur=1) for n in range(2000)]
        for end in (self.quits, lambda: (self.child.terminate(), self.assertEqual(self.child.wait(60), 0))):
            self.open(self.write("long.json", json.dumps(names)))
            self.tool("xdotool", "type", r"/(\w+\W*)+\d{7}")
            self.do("key Return")
            self.assertEqual(len(self.listing()[2]), 2000)
            end()

    def test_letter_keys_work_on_a_russian_layout(self):
        self.start_display()
        self.tool("setxkbmap", "ru")
        self.open(self.simple())
        self.do("key 24")  # the key that has Q on it
        self.assertEqual(self.child.wait(60), 0)

    def test_chinese_names_have_glyphs(self):
        """Without a font for them, two characters are the same box."""

        def pictures():
            rows = set()
            for name in "求解":
                self.open(self.chrome([(name * 9, 1, 0, 100)]), "--colour", "class")
                rows.add(b"".join(line[3 * 130 : 3 * 260] for line in self.still_screen()[205:240]))
                self.quits()
            return len(rows)

        for self.renderer in ("gl", "software"):
            self.assertEqual(pictures(), 2)
        folder = Path(self.tool("fc-match", "-f", "%{file}", "DejaVu Sans")).parent
        self.environment["FONTCONFIG_FILE"] = str(self.write("fonts.conf", f"<fontconfig><dir>{folder}</dir><cachedir>{self.tmp}/fonts</cachedir></fontconfig>"))
        self.assertEqual(pictures(), 1)

    def test_it_starts_without_a_file_opens_several_in_turn_and_remembers_them(self):
        self.start_display()
        self.environment["XDG_STATE_HOME"] = str(self.tmp / "state")
        self.write("runs/first.json", (DATA / "window/pauses.json").read_bytes()), self.simple()
        self.open(title="No trace")
        self.do("type runs/first.json")
        self.do("key Return")
        self.titled("first.json - laneview")
        self.do("key ctrl+o p o o l period d a t Return")
        self.titled("pool.dat - laneview")
        self.quits()
        self.assertEqual((self.tmp / "state/laneview/recent").read_text().split(), [str(self.tmp / name) for name in ("pool.dat", "runs/first.json")])
        self.open(title="No trace")
        self.still_screen()
        self.do("key Down Return")
        self.titled("first.json - laneview")

    def test_the_copied_commands_give_the_view_again_and_the_saved_figure(self):
        path = self.write("it's.json", (DATA / "window/pauses.json").read_bytes())
        self.open(path, "--class", "nano=wait")
        self.do("key shift+z")
        self.still_screen()
        self.do("key j h plus shift+b shift+b shift+b slash a Return Escape ctrl+g")
        self.until((self.tmp / "laneview-1.svg").exists)
        seen, commands = self.listing(), []
        for key, start in ("l", "laneview '/"), ("r", "laneview render"):
            commands.append(self.until(lambda: self.do(f"key ctrl+{key}") or (text := self.clipboard()).startswith(start) and shlex.split(text)[1:]))
        self.quits()
        self.assertLessEqual({"--fold-idle", "--kinds", "--class", "--search"}, set(commands[0]))
        self.call(*commands[1])
        texts = [re.findall(r">([^<]+)</text>", (self.tmp / name).read_text()) for name in ("figure.svg", "laneview-1.svg")]
        self.assertEqual(texts[0], texts[1])
        self.open(*commands[0])
        self.until(lambda: math.dist((now := self.listing())[:2], seen[:2]) < 0.01 and now[2] == seen[2])

    def test_an_endless_query_holds_up_nothing_and_a_pasted_one_leads_to_its_row(self):
        self.open(self.simple())
        self.paste(":", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")
        self.assertEqual(len(self.listing()[2]), 3)
        self.paste(":", "SELECT * FROM intervals -- the late one\r\nWHERE kind = 'late'")
        self.until(lambda: self.do("key ctrl+d") or "\tlate\t" in self.clipboard())
        self.do("key shift+j")
        self.assertEqual(self.listing()[:2], (20, 101))
        self.quits()

    def test_the_window_resizes_and_saves_its_picture(self):
        self.open(POOL, "--width", 9, "--height", 5)
        self.assertIn("900x500", self.tool("xdotool", "getwindowgeometry", self.window))
        self.do(f"windowsize --sync {self.window} 1000 600 mousemove 500 400 key ctrl+s")
        self.until(lambda: "Saved laneview-1.png" in (self.tmp / "err").read_text())
        self.assertEqual(self.pixels(self.tmp / "laneview-1.png")[0], 1000)

    def test_bad_input_is_shown_and_ends_with_status_1(self):
        self.open(self.write("empty", ""), title=r"\(error\)")
        self.assertIn("is empty", (self.tmp / "err").read_text())
        self.quits(1)

    def test_both_renderers_paint_the_same_bars(self):
        pictures = []
        for self.renderer in ("gl", "software"):
            self.open(DATA / "swift/cosmo-pinned")
            self.listing()  # by now the first frame is on the screen
            pictures.append([line[3 * CHART_LEFT : 3 * CHART_RIGHT] for line in self.screen()[180:660]])
            self.quits()
        self.assertGreater(len(set(pictures[0])), 50)
        self.assertTrue(pictures[0] == pictures[1])


class Software(Basics, WindowCase):
    renderer = "software"

    def test_without_opengl_it_says_so_and_paints_in_software(self):
        self.start_display("-extension", "GLX")
        self.renderer = "auto"
        self.open(self.simple())
        self.until(lambda: self.screen()[FIRST_LANE_Y + LANE_PX + 20][900:903] == YELLOW)
        self.assertRegex((self.tmp / "err").read_text(), r"\Alaneview: OpenGL 3.3 is not available.*software\n\Z")

    def test_on_wayland_there_is_a_picture_or_an_error(self):
        """Weston runs inside Xvfb, since SDL 2.26 crashes on a compositor that has no seat."""
        self.start_display()
        self.environment["XDG_RUNTIME_DIR"] = str(self.tmp)
        command = ["weston", "--backend=x11-backend.so", "--use-pixman", "--no-config", "--socket=way", f"--width={WIDTH}", f"--height={HEIGHT}"]
        compositor = subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL)
        self.addCleanup(lambda: (compositor.terminate(), compositor.wait()))
        self.write("err", ""), self.write("out", "")
        self.until((self.tmp / "way").exists)
        self.environment.update(WAYLAND_DISPLAY="way", SDL_VIDEODRIVER="wayland")
        self.open(self.simple(), "--size", "800x500", title=None)
        self.until(lambda: any(YELLOW * 100 in row for row in self.screen()))
        self.environment["__EGL_VENDOR_LIBRARY_FILENAMES"] = "/nowhere"
        self.open(self.simple(), title=None)
        self.assertEqual(self.child.wait(60), 1)
        self.assertIn("even software needs EGL", (self.tmp / "err").read_text())
