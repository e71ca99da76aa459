"""SQL over traces. The slow twin of every index is SQLite's own scan of the exported file."""

import csv
import io
import json
import random
import re
import resource
import signal
import sqlite3
import statistics
import subprocess
from collections import Counter

from support import DATA, LANEVIEW, POOL, RANKS, ROOT, Case, by_name

UNEVEN = DATA / "causes/01-barrier-imbalance/before.json"
TORCH = DATA / "pytorch/simulated"
SAMPLED = DATA / "perf/stages.data"
TRACES = "swift/blast-*", "swift/cosmo-[4p]*", "ghc/*.eventlog", "diderot/*.evtlog", "chrome/*.json", "otf2/*/traces.otf2", "perfetto/*.pftrace", "pytorch/*.json*", "pytorch/[hst]*", "perf/*.data*", "stored/*-2.lanes"


class Queries(Case):
    def rows(self, path, sql, *options):
        return self.json("query", path, "--sql", sql, *options)["rows"]

    def values(self, path, sql, *options):
        return [tuple(row.values()) for row in self.rows(path, sql, *options)]

    def exported(self, path, *options):
        self.call("export", path, "-o", "out.sqlite", *options)
        database = sqlite3.connect(self.tmp / "out.sqlite")
        self.addCleanup(database.close)
        return database

    def test_sums_equal_stats_and_the_tables_equal_the_exported_ones(self):
        paths = self.samples(*TRACES)
        for path in paths if str(self.program) == str(LANEVIEW) else paths[::6]:
            with self.subTest(path=path):
                result = subprocess.run([self.program, "stats", path, "--json"], capture_output=True)
                stats = json.loads(result.stdout or "{}")
                if not stats.get("extent_ns"):
                    continue
                sums = "SELECT kind, count(*), sum(duration_ns), sum(self_ns) FROM intervals WHERE role = 'thread' GROUP BY kind"
                ours, theirs = {kind: figures for kind, *figures in self.values(path, sums)}, {}
                for kind in stats["kinds"]:
                    known = theirs.get(kind["name"], [0, 0, 0])
                    count = ours[kind["name"]][0] if kind["count"] is None else known[0] + kind["count"]
                    theirs[kind["name"]] = [count, known[1] + kind["total_ns"], known[2] + kind["self_ns"]]
                if any(lane["role"] == "thread" and lane["intervals"] for lane in stats["lanes"]):
                    self.assertEqual(ours, theirs)
                if sum(lane["intervals"] for lane in stats["lanes"]) > 30_000:
                    continue
                stored = self.exported(path)
                tables = {name: [c[1] for c in stored.execute(f"PRAGMA table_info({name})")] for (name,) in stored.execute("SELECT name FROM sqlite_master").fetchall()}
                whole = " UNION ALL ".join(f"SELECT '{name}', {'||'.join(f'quote({c})' for c in columns if c != 'value')} FROM {name}" for name, columns in tables.items())
                self.assertEqual(self.values(path, whole), stored.execute(whole).fetchall())

    def test_conditions_and_orders_give_what_a_plain_scan_does(self):
        dice = random.Random(5)
        times = {"intervals": ["start_ns", "end_ns"], "messages": ["send_ns"], "marks": ["time_ns"], "counters": ["time_ns"], "samples": ["time_ns"], "states": ["start_ns", "end_ns"], "path": ["start_ns", "end_ns"]}
        found = Counter()
        for path, options in (RANKS, ["--to", "60ms"]), (DATA / "ghc/markers.eventlog", []), (SAMPLED, []), (TORCH, ["--from", "1ms", "--to", "9ms", "--kinds", "a"]):
            stored, asked = self.exported(path, *options), []
            for table, columns in times.items():
                names = [c[1] for c in stored.execute(f"PRAGMA table_info({table})")]
                rows = [dict(zip(names, row)) for row in stored.execute(f"SELECT * FROM {table}")]
                for _ in range(25 if rows else 0):
                    row = dice.choice(rows)
                    terms = [f"{dice.choice(columns)} {dice.choice(['<', '<=', '=', '>=', '>'])} {dice.choice(['{}', '{}', '{}.5', chr(39) + '{}' + chr(39)]).format(row[dice.choice(columns)] + dice.choice([0, 0, 0, -1, 1]))}" for _ in range(dice.randrange(3))]
                    for name in {"lane", "from_lane", "kind"} & set(names) if dice.randrange(4) else ():
                        quoted = [f"'{(each[name] or '').replace(chr(39), chr(39) * 2)}'" for each in (row, dice.choice(rows))]
                        terms.append(dice.choice([f"{name} = {quoted[0]}", f"{name} IN ({','.join(quoted)})", f"{name} = upper({quoted[0]}) COLLATE NOCASE"]))
                    where = dice.choice([" AND ", " AND ", " OR "]).join(sorted(terms)) or "1"
                    asked.append(f"SELECT '{table}', count(*), total({columns[0]}), total({columns[-1]}) FROM {table} WHERE {where}")
                    if table == "intervals":
                        asked.append(f"SELECT kind, count(*), sum(self_ns), max(end_ns) FROM intervals WHERE {where} GROUP BY kind")
                        asked.append(f"SELECT * FROM (SELECT 'first', start_ns, 0, 0 FROM intervals WHERE {where} ORDER BY start_ns LIMIT 20)")
            whole = " UNION ALL ".join(asked)
            ours = [tuple(row.values()) for row in self.json("query", path, *options, input=whole.encode())["rows"]]
            self.assertEqual(ours, stored.execute(whole).fetchall())
            found.update(row[0] for row in ours if row[1])
        self.assertEqual([table for table in times if found[table] < 5], [])

    def test_self_time_is_that_of_the_innermost_also_where_intervals_cross(self):
        dice = random.Random(2)
        spans = [(f"k{n}", 1, a := dice.randrange(60), a + dice.randrange(20)) for n in range(150)]
        path = self.chrome(spans)
        self.assertEqual(dict(self.values(path, "SELECT kind, self_ns FROM intervals")), {kind["name"]: kind["self_ns"] for kind in self.json("stats", path)["kinds"]})

    def test_swifts_lanes_have_their_ranks(self):
        self.assertEqual(list(map(tuple, self.values(DATA / "swift/blast-2ranks", "SELECT DISTINCT rank FROM lanes"))), [(0,), (1,)])

    def test_the_path_and_the_args_are_those_of_the_commands(self):
        self.assertEqual(self.rows(UNEVEN, "SELECT * FROM path"), self.json("path", UNEVEN)["segments"])
        listed = Counter(json.dumps(row["args"]) for row in self.json("list", TORCH, "--args")["intervals"])
        self.assertEqual(Counter(json.dumps(json.loads(text)) for (text,) in self.values(TORCH, "SELECT args FROM intervals")), listed)
        self.assertGreater(self.values(TORCH, "SELECT count(*) FROM intervals, json_each(args)")[0][0], 100)

    def test_a_profile_has_timers_and_no_timeline(self):
        path = DATA / "tau/rotate8.ppk"
        ours = dict(self.values(path, "SELECT kind, sum(self) FROM timers GROUP BY kind"))
        for kind in self.json("stats", path)["kinds"]:
            self.assertAlmostEqual(ours.pop(kind["name"]), kind["self_ns"], delta=8)
        self.assertEqual(ours, {})
        self.refused("A profile has no timeline", "query", path, "--sql", "SELECT * FROM intervals", status=2)
        self.assertEqual(self.exported(path).execute("SELECT count(*) FROM lanes").fetchone(), (8,))

    def test_the_functions(self):
        lengths = [length for (length,) in self.values(UNEVEN, "SELECT duration_ns FROM intervals")]
        ((median, high, most),) = self.values(UNEVEN, "SELECT median(duration_ns), percentile(duration_ns, 95), percentile(duration_ns, 100) FROM intervals")
        self.assertEqual((median, most), (statistics.median(lengths), max(lengths)))
        self.assertAlmostEqual(high, statistics.quantiles(lengths, n=20, method="inclusive")[18], 3)
        dice = random.Random(1)
        spans = [(a := dice.randrange(2000), a + dice.randrange(-2, 12)) for _ in range(400)]
        sql = f"WITH s(a, b) AS (VALUES {','.join(map(str, spans))}, (NULL, 3)) SELECT union_ns(a, b), sum(overlap_ns(a, b, 100, 900)) FROM s"
        self.assertEqual(self.values(POOL, sql), [(len({t for a, b in spans for t in range(a, b)}), sum(100 <= t < 900 for a, b in spans for t in range(a, b)))])
        self.assertEqual(self.values(POOL, "SELECT median(start_ns), union_ns(start_ns, end_ns), 'ab' REGEXP '^a.$' FROM intervals WHERE 0"), [(None, 0, 1)])
        for sql, words in ("percentile(1, 101)", "from 0 to 100"), ("median('a')", "take numbers"), ("'a' REGEXP '('", "no regular expression"):
            self.refused(words, "query", POOL, "--sql", f"SELECT {sql}")

    def test_each_recipe_answers_its_question(self):
        recipes = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/queries.md").read_text(), re.S)
        inputs = [POOL, POOL, UNEVEN, POOL, TORCH, TORCH, RANKS, UNEVEN, SAMPLED, DATA / "ghc/overlap.eventlog"]
        answers = [self.rows(path, sql) for path, sql in zip(inputs, recipes, strict=True)]
        self.assertEqual([n for n, rows in enumerate(answers) if not rows], [])
        self.assertEqual(answers[2][0]["lane"], "[29080] app")
        self.assertEqual(answers[3][0]["gap_ns"], max(lane["gap_max_ns"] for lane in self.json("stats", POOL)["lanes"] if lane["role"] == "thread"))
        self.assertEqual({row["group_name"]: row["exposed_ns"] for row in answers[5]}, {name: row["exposed_communication_ns"] for name, row in by_name(self.json("stats", TORCH)["devices"]).items()})
        self.assertEqual(sum(row["bytes"] for row in answers[6]), self.json("messages", RANKS)["bytes"])

    def test_the_docs_name_every_table_and_column(self):
        rows = {line.split("`")[1]: line for line in (ROOT / "docs/queries.md").read_text().splitlines() if line.startswith("| `")}
        tables = re.findall(r"^  (\w+)\((.*)\)$", self.call("query", "--help").stdout, re.M)
        self.assertEqual(len(tables), 10)
        for name, columns in tables:
            self.assertEqual([column for column in columns.split(", ") if f"`{column.split()[0]}`" not in rows[name]], [])

    def test_a_query_only_reads(self):
        before = self.write("other.db", "")
        for sql in "ATTACH 'new.db' AS x", "VACUUM INTO 'new.db'", "CREATE TABLE t(a)", "DROP TABLE intervals", "PRAGMA temp_store_directory = '.'", "SELECT load_extension('x')", "BEGIN":
            self.refused("can only read", "query", POOL, "--sql", sql, status=2)
        for sql in "DELETE FROM intervals", "UPDATE sqlite_master SET name = 'x'", "SELECT 1; ATTACH 'new.db' AS x", "SELECT writefile('new.db', 'x')":
            self.assertEqual(self.call("query", POOL, "--sql", sql, status=2).stdout, "")
        self.assertEqual(list(self.tmp.iterdir()), [before])

    def test_a_mistake_is_told_with_its_place_and_what_exists_before_the_load(self):
        for sql, words in {
            "SELECT kind,\n  duraton FROM intervals": "no such column: duraton, at line 2, column 3 (duraton FROM intervals). intervals has lane, kind, class, start_ns",
            "SELECT * FROM slices": "The tables are lanes, kinds, intervals",
            'SELECT * FROM marks WHERE name = "x"': "single quotes",
            "SELECT p99(1)": "median, percentile",
            "SELECT FROM": "syntax error, at line 1, column 8",
            "-- nothing": "there is no statement",
            "SELECT ?": "no parameters",
        }.items():
            self.refused(words, "query", "absent", "--sql", sql, status=2)

    def test_a_statement_comes_from_a_file_or_a_pipe_as_editors_save_it(self):
        sql = "-- how many\nSELECT\tcount(*) AS n\n\nFROM lanes;\n"
        expected = self.rows(POOL, sql)
        saved = self.write("q.sql", "\ufeff" + sql.replace("\n", "\r\n"))
        self.assertEqual(self.json("query", POOL, "--sql-file", saved)["rows"], expected)
        self.assertEqual(self.json("query", POOL, "--sql", "-", input=saved.read_bytes())["rows"], expected)
        self.refused("save it as UTF-8", "query", POOL, "--sql-file", self.write("wide.sql", sql.encode("utf-16")))
        self.refused("only once", "query", "-", status=2, input=b"")

    def test_names_stay_text_and_no_column_is_lost(self):
        path = self.write("pool.dat", self.dump(1, [("=a'\"\x1b;--", 0, 0, 5)]).read_bytes() + b"caf\xe9 0 1 1000000006 1000000009\n")
        sql = """SELECT kind AS "x"",y", kind, kind, 0.5, NULL FROM intervals ORDER BY start_ns"""
        rows = self.rows(path, sql)
        self.assertEqual((list(rows[0]), rows[0]["kind"], rows[1]["kind:1"]), (['x",y', "kind", "kind:1", "0.5", "NULL"], "=a'\"\x1b;--", "caf\ufffd"))
        table = list(csv.reader(io.StringIO(self.call("query", path, "--sql", sql, "--csv").stdout)))
        self.assertEqual((table[0][0], table[1][0][:3], table[2][3:]), ('x",y', "'=a", ["0.5", ""]))
        self.assertNotIn("\x1b", self.call("query", path, "--sql", sql).stdout)
        self.assertEqual(self.values(path, "SELECT count(*) FROM intervals WHERE kind = 'caf\ufffd'"), [(1,)])
        self.assertIn(("caf\ufffd",), self.exported(path).execute("SELECT kind FROM intervals").fetchall())

    def test_rows_stream_and_an_interrupt_stops_them(self):
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
        with subprocess.Popen([self.program, "query", POOL, "--csv", "--sql", endless], stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
            self.assertEqual(child.stdout.read(6), b"i\n1\n2\n")
            child.send_signal(signal.SIGINT)
            self.assertEqual(child.wait(60), -signal.SIGINT)

    def test_a_failed_export_or_query_leaves_the_earlier_file(self):
        for name in "out.sqlite", "out.csv":
            self.write(name, "earlier")
        self.refused("cannot write out.sqlite", "export", POOL, "-o", "out.sqlite", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)))
        self.refused("malformed JSON", "query", POOL, "-o", "out.csv", "--sql", "SELECT json(kind) FROM intervals")
        self.assertEqual({path.name: path.read_text() for path in self.tmp.iterdir()}, {"out.sqlite": "earlier", "out.csv": "earlier"})
