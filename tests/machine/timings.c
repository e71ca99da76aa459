/* timings.c - frames beside a bare swap, and loads beside `wc -l`. */
#include "machine.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RUNS = 3, CORE_SET_PARTS = 8 };

static int64_t percentile_ns(timed_index_vec *times, size_t percent) {
    return times->count && sort_pairs(times->at, times->count) ? times->at[times->count * percent / 100].time_ns
                                                               : 0;
}

static void add_ratio(const char *what, int64_t own_ns, const char *baseline, int64_t baseline_ns) {
    add_row(what, format_duration(own_ns).text,
            label_printf("%s: %s", baseline, format_duration(baseline_ns).text).text,
            label_printf("%.2f x", (double)own_ns / (double)baseline_ns).text);
}

/* The rows come through a pipe, so that they need no disk. */
static bool time_frames_of(const struct machine *machine, const char *rows, const char *name) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) return false;
    pid_t writer = start_program(machine, (const char *[]){"generate", "pool", rows, "plain", NULL}, ends[1]);
    close(ends[1]);
    struct label path = label_printf("/proc/self/fd/%d", ends[0]);
    struct app app;
    timed_index_vec times = {0}, bare = {0};
    open_offscreen(&app, &(const char *){path.text}, WIDTH, HEIGHT);
    close(ends[0]);
    bool whole = !app.viewer.view.document.shown->about.incomplete;
    settle(&app, &times);
    times.count = 0;
    for (int i = 0; i < RUNS; i++)
        tour(&app, &times);
    time_bare_quad(&app, &bare);
    app_close(&app);
    if (whole) {
        add_ratio(label_printf("median frame, %s intervals", name).text, percentile_ns(&times, 50), "bare swap",
                  percentile_ns(&bare, 50));
        add_ratio(label_printf("95%% frame, %s intervals", name).text, percentile_ns(&times, 95), "bare swap",
                  percentile_ns(&bare, 50));
    } else {
        add_row(label_printf("frames, %s intervals", name).text, "", "", "NOT LOADED");
    }
    vec_free(&times);
    vec_free(&bare);
    return has_succeeded(writer) && whole;
}

bool time_frames(const struct machine *machine) {
    return time_frames_of(machine, "100000", "100 k") &&
           (!has_time_for(machine, "frames, 100 M intervals", 120) ||
            time_frames_of(machine, "100000000", "100 M"));
}

static const struct load_case {
    const char *name, *input;
    const char *maker[6]; /* writes the input to its standard output, unless it has it as a word */
    const char *files;    /* a pattern, where the input is not just one file */
    bool is_profile;
} CASES[] = {
    {"threadpool dump", "pool.dat", {"generate", "pool", "20000000", "plain"}},
    {"task dump", "thread_info.dat", {"generate", "tasks", "10000000"}},
    {"SWIFT step, 256 ranks", "step", {"generate", "run", "256", "8000", "step"}, "step/*"},
    {"Chrome JSON", "chrome.json", {"generate", "chrome", "5000000"}},
    {"PyTorch JSON", "kineto.json", {"generate", "kineto", "1000000"}},
#ifdef HAVE_OTF2
    {"OTF2", "otf2", {"generate_otf2", "otf2", "1000000"}, "otf2/traces/*"},
#endif
    {"Diderot log", "diderot.evtlog", {"generate", "diderot", "16000000"}},
    {"GHC eventlog", "ghc.eventlog", {"generate", "ghc", "3000000"}},
    {"TAU profile", "tau.ppk", {"generate", "tau", "10000"}, .is_profile = true},
    {".lanes", "packed.lanes", {"laneview", "pack", "pool.dat", "-o", "packed.lanes"}, "packed.lanes"},
};

static bool make_input(const struct machine *machine, const struct load_case *load) {
    if (load->files && strchr(load->files, '/')) mkdir(load->input, 0777);
    int output = load->files ? -1 : open(load->input, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    bool made = has_succeeded(start_program(machine, load->maker, output));
    return (output < 0 || !close(output)) && made;
}

/* On the first of this process's cores; -1 if it fails. */
static int64_t time_on(const struct machine *machine, const char *const *words, unsigned cores) {
    cpu_set_t all[CORE_SET_PARTS], chosen[CORE_SET_PARTS] = {0};
    sched_getaffinity(0, sizeof all, all);
    for (size_t core = 0; cores && core < 8 * sizeof all; core++) {
        if (!CPU_ISSET_S(core, sizeof all, all)) continue;
        CPU_SET_S(core, sizeof chosen, chosen);
        cores--;
    }
    sched_setaffinity(0, sizeof chosen, chosen);
    int64_t start_ns = monotonic_ns();
    bool ran = has_succeeded(start_program(machine, words, -1));
    int64_t spent_ns = monotonic_ns() - start_ns;
    sched_setaffinity(0, sizeof all, all);
    return ran ? spent_ns : -1;
}

/* They take turns, so that both meet the same machine. */
static bool time_load(const struct machine *machine, const struct load_case *load, const char *const *counter,
                      unsigned cores) {
    const char *list[] = {"laneview", "list", load->input, "--to", "1ns", NULL},
               *stats[] = {"laneview", "stats", load->input, NULL};
    struct label what = label_printf("load %s, %u core%s", load->name, cores, cores > 1 ? "s" : "");
    if (!has_time_for(machine, what.text, 15)) return true;
    timed_index_vec own = {0}, counts = {0};
    for (int i = 0; i < RUNS; i++) {
        keep(&counts, time_on(machine, counter, 1));
        keep(&own, time_on(machine, load->is_profile ? stats : list, cores));
    }
    bool ran = percentile_ns(&own, 0) > 0 && percentile_ns(&counts, 0) > 0;
    if (ran)
        add_ratio(what.text, percentile_ns(&own, 50), "wc -l", percentile_ns(&counts, 50));
    else
        add_row(what.text, "", "", "FAILED");
    vec_free(&own);
    vec_free(&counts);
    return ran;
}

static bool time_case(const struct machine *machine, const struct load_case *load) {
    glob_t found = {0};
    FILE *names = NULL;
    bool ran = make_input(machine, load) && !glob(load->files ? load->files : load->input, 0, NULL, &found) &&
               (names = fopen("names", "we"));
    for (size_t i = 0; ran && i < found.gl_pathc; i++)
        fwrite(found.gl_pathv[i], 1, strlen(found.gl_pathv[i]) + 1, names);
    ran = names && !fclose(names);
    globfree(&found);
    if (!ran) add_row(load->name, "is the disk full?", "", "NOT MADE");
    for (unsigned cores = 1, all = core_count(); ran && cores < 2 * all; cores *= 2)
        ran = time_load(machine, load, (const char *[]){"wc", "-l", "--files0-from=names", NULL},
                        cores < all ? cores : all);
    return ran;
}

bool time_loads(const struct machine *machine) {
    bool ran = true;
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        ran &= !has_time_for(machine, CASES[i].name, 30) || time_case(machine, &CASES[i]);
    return ran;
}
