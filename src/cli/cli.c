#include "cli/cli.h"

#include <unistd.h>

#include "base/communicator.h"
#include "base/memory.h"
#include "base/recovery.h"
#include "base/text.h"
#include "cli/compat/compat.h"
#include "cli/session.h"
#include "query/query.h"
#include "store/mapping.h"

static const struct command COMMANDS[] = {
    {.name = "",
     .id = VIEW,
     .operands = "[INPUT...]",
     .summary = "open the window; ? in it lists the keys",
     .example = "laneview threadpool_info-step5.dat",
     .outputs = "",
     .run = command_view},
    {.name = "record",
     .id = RECORD,
     .operands = "-- COMMAND [ARG...]",
     .summary = "run a command, and write a trace of all its threads and processes",
     .example = "laneview record -o build.lanes -- make -j8",
     .outputs = "lanes",
     .run = command_record},
    {.name = "render",
     .id = RENDER,
     .operands = "INPUT... -o FILE",
     .summary = "draw the timeline as PNG, SVG or PDF",
     .example = "laneview render run/ --from 250 --to 1.5s -o step.png",
     .outputs = "png svg pdf",
     .run = command_render},
    {.name = "stats",
     .id = STATS,
     .operands = "INPUT...",
     .summary = "totals per kind and per lane, and dead time",
     .example = "laneview stats run/ --kinds '^pair' --json",
     .outputs = "txt csv json",
     .run = command_stats},
    {.name = "list",
     .id = LIST,
     .operands = "INPUT...",
     .summary = "the intervals, by start",
     .example = "laneview list trace.json --from 20ms --to 21ms --csv",
     .outputs = "txt csv json",
     .run = command_list},
    {.name = "tree",
     .id = TREE,
     .operands = "INPUT...",
     .summary = "the call tree, with self and total time; or a flame graph",
     .example = "laneview tree trace.json --inverted -o flame.svg",
     .outputs = "txt csv json folded png svg pdf",
     .run = command_tree},
    {.name = "buckets",
     .id = BUCKETS,
     .operands = "INPUT...",
     .summary = "time per lane, bucket and kind; or the heat map",
     .example = "laneview buckets escape.evtlog --every 50ms -o heat.png",
     .outputs = "txt csv json png svg pdf",
     .run = command_buckets},
    {.name = "messages",
     .id = MESSAGES,
     .operands = "INPUT...",
     .summary = "matching, delays, and who talks to whom",
     .example = "laneview messages run/ --step 5 -o matrix.png",
     .outputs = "txt csv json png svg pdf",
     .run = command_messages},
    {.name = "balance",
     .id = BALANCE,
     .operands = "INPUT...",
     .summary = "load balance and efficiency, also per iteration",
     .example = "laneview balance profile.ppk --iteration '^step'",
     .outputs = "txt csv json png svg pdf",
     .run = command_balance},
    {.name = "explain",
     .id = EXPLAIN,
     .operands = "INPUT...",
     .summary = "what to fix first, and how much sooner the run would end",
     .example = "laneview explain run/ -o findings.html",
     .outputs = "txt csv json html",
     .run = command_explain},
    {.name = "path",
     .id = PATH,
     .operands = "INPUT...",
     .summary = "the critical path: what the end of the run had to wait for",
     .example = "laneview path run/ --csv",
     .outputs = "txt csv json",
     .run = command_path},
    {.name = "whatif",
     .id = WHATIF,
     .operands = "INPUT...",
     .summary = "the run as it would be after a fix, on other cores, or with faster kinds",
     .example = "laneview whatif run.lanes --fix 1 -o fixed.lanes",
     .outputs = "txt csv json lanes",
     .run = command_whatif},
    {.name = "compare",
     .id = COMPARE,
     .operands = "OLD NEW [MORE...]",
     .summary = "what changed between runs, and by how much; or how they scale",
     .example = "laneview compare main/ branch/ --runs --fail-above 5% -o comment.md",
     .outputs = "txt csv json md html png svg pdf",
     .run = command_compare},
    {.name = "query",
     .id = QUERY,
     .operands = "INPUT... --sql TEXT",
     .summary = "ask anything in SQL, of intervals, messages, samples and the critical path",
     .example =
         "laneview query run/ --sql 'SELECT kind, percentile(duration_ns, 99) FROM intervals GROUP BY kind'",
     .outputs = "txt csv json",
     .run = command_query},
    {.name = "pack",
     .id = PACK,
     .operands = "INPUT... -o FILE",
     .summary = "write the whole trace as one file that opens at once",
     .example = "laneview pack run/ --step 5 -o step5.lanes",
     .outputs = "lanes",
     .run = command_pack},
    {.name = "export",
     .id = EXPORT,
     .operands = "INPUT... -o FILE",
     .summary = "write Chrome trace JSON for Perfetto, or an SQLite database for pandas and R",
     .example = "laneview export program.eventlog --to 2s -o trace.json",
     .outputs = "json sqlite sqlite3 db",
     .run = command_export},
};

static const struct replacement {
    const char *name, *of;
    int (*run)(int argc, char **argv);
} REPLACEMENTS[] = {
    {"match-mpireports", "SWIFT's match_mpireports.py", compat_match_mpireports},
    {"log-analyze", "Diderot's log-analyze", compat_log_analyze},
    {"ghc-events-analyze", "ghc-events-analyze", compat_ghc_events_analyze},
};

static void print_help(FILE *out, const struct command *command) {
    fprintf(out, "usage: laneview %s%s[options] %s\n\n", command->name, *command->name ? " " : "",
            command->operands);
    if (*command->name) {
        fprintf(out, "%c%s.\n", *command->summary - 'a' + 'A', command->summary + 1);
    } else {
        fputs(
            "Shows the trace of a parallel run as threads over time, and says where the time went.\n\nCommands (each has a --help of its own):\n",
            out);
        for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
            fprintf(out, "  %-20s%s\n", i ? COMMANDS[i].name : "(none)", COMMANDS[i].summary);
        for (size_t i = 0; i < COUNT_OF(REPLACEMENTS); i++)
            fprintf(out, "  %-20sstands in for %s\n", REPLACEMENTS[i].name, REPLACEMENTS[i].of);
    }
    if (command->id != RECORD)
        fputs(
            "\nINPUT is a file, a folder, or - for standard input, as it is or packed with gzip or zstd: a .lanes file,\n"
            "perf.data, Chrome trace JSON, OTF2, SWIFT dumps, a Diderot log, a GHC eventlog or a TAU profile.\n",
            out);
    if (!*command->name)
        fputs("The window also takes HOST:PATH, which laneview reads on that host, through ssh.\n", out);
    const struct sql_table *table;
    for (size_t i = 0; command->id == QUERY && (table = query_table(&(struct query_input){NULL}, i)); i++)
        fprintf(out, "%s  %s(%s)\n", i ? "" : "\nTables (timers is of profiles alone):\n", table->name,
                table->columns);
    fputs("\nOptions:\n", out);
    options_print_help(out, command->id);
    if (!*command->name) fprintf(out, "  %-27s%s\n", "    --version", "show the version");
    fprintf(out, "\nExample:\n  %s\n", command->example);
}

void cli_prepare(void) {
    memory_tune();
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* The locale stays "C": numbers are read and written with a decimal point everywhere. */
}

static const struct command *command_named(const char *name) {
    for (size_t i = 1; i < COUNT_OF(COMMANDS); i++)
        if (!strcmp(name, COMMANDS[i].name)) return &COMMANDS[i];
    return COMMANDS;
}

struct run {
    const struct command *command;
    const struct options *options;
    enum status status;
};

static void run_unguarded(void *context) {
    struct run *run = context;
    run->status = run->options->communicator && run->command->id != PACK
                      ? command_together(run->options, run->command->run)
                      : run->command->run(run->options);
}

/* Nothing that the command had in hand can be trusted once its packed input has changed. */
static enum status run_command(const struct command *command, const struct options *options) {
    struct run run = {command, options, STATUS_FAILED};
    if (recovery_try(run_unguarded, &run)) return run.status;
    output_abandon();
    say("error: %s", mapping_last_fault().text);
    _exit(STATUS_FAILED);
}

int cli_run(int argc, char **argv) {
    const char *first = argc < 2 ? "" : argv[1];
    if (argc < 2 && !has_display()) {
        print_help(stderr, COMMANDS);
        return STATUS_USAGE;
    }
    if (!strcmp(first, "--version")) return puts("laneview " VERSION) < 0;
    if (!strcmp(first, "--serve")) return (int)command_serve(COMMANDS);
    for (size_t i = 0; i < COUNT_OF(REPLACEMENTS); i++)
        if (!strcmp(first, REPLACEMENTS[i].name)) return REPLACEMENTS[i].run(argc - 1, argv + 1);
    const struct command *command = command_named(first);

    int skipped = command != COMMANDS;
    struct options options;
    struct error error;
    enum status status = STATUS_OK;
    if (!options_parse(&options, command, argc - skipped, argv + skipped, &error)) {
        say("error: %s (see laneview %s%s--help)", error.text, command->name, skipped ? " " : "");
        status = command->id == RECORD ? STATUS_NOT_RECORDED : STATUS_USAGE;
    } else if (options.help) {
        print_help(stdout, command);
    } else {
        status = run_command(command, &options);
    }
    options_free(&options);
    return (int)status;
}

static void print_communicator_help(FILE *out) {
    fputs(
        "usage: mpirun laneview-mpi pack [options] INPUT... -o FILE\n"
        "       mpirun laneview-mpi stats|explain [options] INPUT...\n\n"
        "Gives what `laneview` does, with the files of a SWIFT run, the locations of an OTF2 archive or a\n"
        "folder of Chrome traces shared among the ranks. All of them must see the input and the output's folder,\n"
        "or else the current one.\n\nOptions of pack (for the others, see `laneview COMMAND --help`):\n",
        out);
    options_print_help(out, PACK);
    fputs("\nExample:\n  mpirun -n 64 laneview-mpi pack run/ --step 5 -o step5.lanes\n", out);
}

static bool parse_for_communicator(struct options *options, int argc, char **argv, struct error *error) {
    const struct command *command = command_named(argc < 2 ? "" : argv[1]);
    if (!(command->id & (PACK | STATS | EXPLAIN)))
        return FAIL(error, "its commands are pack, stats and explain");
    return options_parse(options, command, argc - 1, argv + 1, error) &&
           (!options->load.all_steps || FAIL(error, "it takes one step at a time; give --step"));
}

/* All loaders find the same in the command line, and the first speaks for them. */
int cli_run_in_communicator(int argc, char **argv, struct communicator *communicator) {
    const char *first = argc < 2 ? "" : argv[1];
    if (!strcmp(first, "--version")) return !communicator->loader && puts("laneview-mpi " VERSION) < 0;
    struct options options = {.help = !strcmp(first, "--help") || !strcmp(first, "-h")};
    struct error error;
    enum status status = STATUS_OK;
    if (!options.help && !parse_for_communicator(&options, argc, argv, &error)) {
        if (!communicator->loader) say("error: %s (see laneview-mpi --help)", error.text);
        status = STATUS_USAGE;
    } else if (!options.help) {
        options.communicator = communicator->size > 1 ? communicator : NULL;
        status = run_command(command_named(first), &options);
    } else if (!communicator->loader) {
        print_communicator_help(stdout);
    }
    options_free(&options);
    return (int)status;
}
