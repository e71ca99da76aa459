#include "cli/sides.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/session.h"

enum { MOST_REPEATS = 1000 };

bool sides_warn(const struct sides *sides, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    say("warning: %s", text);
    return about_warn(sides->about, text);
}

/* NULL when out of memory. */
static const char *short_name(const struct sides *sides, const char *path) {
    char name[PATH_MAX + 40];
    snprintf(name, sizeof name, "%s", strcmp(path, "-") ? path : "standard input");
    short_paths_apply(&sides->about->names->short_paths, name);
    return about_keep(sides->about, name);
}

static bool pass_on(const struct sides *sides, const char *name, const char *text, bool warning) {
    char line[2400];
    snprintf(line, sizeof line, "%.300s: %s", name, text);
    return (warning ? about_warn : about_note)(sides->about, strstr(text, name) ? text : line);
}

static bool take_digest(const struct sides *sides, struct session *session, struct side_run *run,
                        struct error *error) {
    struct digest *digest = &run->digest;
    const struct about *own = session_about(session);
    if (session->profile && !profile_is_timed(session->profile))
        return FAIL(error, "its metric is not a time; choose one that is with --metric");
    bool enough = (session->profile ? digest_of_profile(digest, session->profile)
                                    : digest_of_trace(digest, session->trace, session->range, NULL)) &&
                  (digest->name = short_name(sides, run->path));
    about_check_unchanged(own);
    enough = enough && session_note_damage(session);
    digest->incomplete |= own->incomplete;
    if (enough && *digest->warning) enough = session_warn(session, digest->warning, error);
    vec_each (warning, &own->warnings)
        enough = enough && pass_on(sides, digest->name, *warning, true);
    vec_each (note, &own->notes)
        enough = enough && (sides->options->repeats || pass_on(sides, digest->name, *note, false));
    if (!enough) return OUT_OF_MEMORY(error);
    return digest->elapsed_ns > 0 || FAIL(error, "it takes no time, so there is nothing to compare");
}

/* Either of `run` and `recording` may be NULL. */
static bool load_run(const struct sides *sides, size_t index, const char *path, struct side_run *run,
                     struct recording *recording, struct error *error) {
    struct options options = *sides->options;
    struct session session = {.options = &options};
    options.load = options_side(sides->options, &path, index);
    bool loaded = session_open(&session, recording ? NEEDS_BARS : NEEDS_TIMES, error) &&
                  (!run || take_digest(sides, &session, run, error));
    if (loaded && recording)
        *recording = (struct recording){trace_retain(session.trace), profile_retain(session.profile)};
    session_close(&session);
    if (!loaded && !strstr(error->text, path)) error_set(error, "%s: %s", path, error->text);
    return loaded;
}

static bool add_run(const struct sides *sides, size_t index, const char *path, struct recording *recording,
                    struct error *error) {
    struct side_run run = {.path = about_keep_path(sides->about, path)};
    if ((run.path || OUT_OF_MEMORY(error)) && load_run(sides, index, path, &run, recording, error) &&
        (vec_push(&sides->at[index].runs, run) || OUT_OF_MEMORY(error)))
        return true;
    digest_free(&run.digest);
    return false;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* An OTF2 archive is a file, with a folder and further files of its name beside it. */
static bool belongs_to_archive(const char *path) {
    char anchor[PATH_MAX + 8];
    const char *extension = path_extension(path);
    snprintf(anchor, sizeof anchor, "%.*s.otf2", (int)(strlen(path) - (*extension ? strlen(extension) + 1 : 0)),
             path);
    return strcmp(anchor, path) && strcmp(extension, "json") && !access(anchor, F_OK);
}

static bool load_entry(const struct sides *sides, size_t index, const char *folder, const char *entry,
                       struct error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", folder, *path_name(folder) ? "/" : "", entry);
    if (belongs_to_archive(path)) return true;
    return session_spares(path, sides->options->output, error) &&
           (add_run(sides, index, path, NULL, error) ||
            sides_warn(sides, "a run is left out: %s", error->text) || OUT_OF_MEMORY(error));
}

static bool load_repeats(const struct sides *sides, size_t index, const char *folder, struct error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0) return FAIL(error, "cannot open %s as a folder of runs: %s", folder, strerror(errno));
    bool loaded = count <= MOST_REPEATS || FAIL(error, "%s holds more than 1,000 runs, the limit", folder);
    for (int i = 0; i < count; i++) {
        loaded = loaded && load_entry(sides, index, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free((void *)entries);
    const struct side *side = &sides->at[index];
    vec_each (run, &side->runs)
        if (loaded && run->digest.of_profile != side->runs.at->digest.of_profile)
            return FAIL(error, "one of %s and %s is a profile and the other is not", side->runs.at->path,
                        run->path);
    return loaded && (side->runs.count || FAIL(error, "%s holds no run that can be used", folder));
}

bool side_load(const struct sides *sides, size_t index, bool keeps_recording, struct error *error) {
    const struct options *options = sides->options;
    struct side *side = &sides->at[index];
    const char *path = options->load.paths[min_size(index, options->load.path_count - 1)];
    if ((side->name = short_name(sides, path)) && options->steps.count > 1) {
        char name[PATH_MAX + 80];
        snprintf(name, sizeof name, "step %lld%s%s", (long long)options->steps.at[index],
                 options->load.path_count > 1 ? " of " : "", options->load.path_count > 1 ? side->name : "");
        side->name = about_keep(sides->about, name);
    }
    if (!side->name) return OUT_OF_MEMORY(error);
    if (options->repeats) return load_repeats(sides, index, path, error);
    if (!add_run(sides, index, path, keeps_recording ? &side->recording : NULL, error)) return false;
    if (side->runs.at->digest.simulated) {
        char name[PATH_MAX + 100];
        snprintf(name, sizeof name, "SIMULATED %s", side->name);
        side->name = about_keep(sides->about, name);
    }
    return (side->runs.at->digest.name = side->name) || OUT_OF_MEMORY(error);
}

static bool leave_out_cut_runs(const struct sides *sides, struct side *side, bool open_end_is_cut) {
    bool any_whole = false, enough = true;
    vec_each (run, &side->runs) {
        run->digest.incomplete |= open_end_is_cut && run->digest.open_ended;
        any_whole |= !run->digest.incomplete;
    }
    size_t kept = 0;
    vec_each (run, &side->runs) {
        if (!any_whole || !run->digest.incomplete) {
            side->runs.at[kept++] = *run;
            continue;
        }
        enough &= sides_warn(sides, "a run is left out: %s is incomplete (cut or damaged)", run->path);
        digest_free(&run->digest);
    }
    side->runs.count = kept;
    return enough;
}

bool sides_leave_out_cut_runs(const struct sides *sides) {
    bool any_closed = false, enough = true;
    for (size_t i = 0; i < sides->count; i++)
        vec_each (run, &sides->at[i].runs)
            any_closed |= !run->digest.open_ended && !run->digest.incomplete;
    for (size_t i = 0; i < sides->count; i++)
        enough &= leave_out_cut_runs(sides, &sides->at[i], any_closed);
    return enough;
}

static int compare_lengths(const void *a, const void *b) {
    return compare64(((const struct side_run *)a)->digest.elapsed_ns,
                     ((const struct side_run *)b)->digest.elapsed_ns);
}

bool side_take_median(const struct sides *sides, size_t index, bool keeps_recording, struct digest *median,
                      struct error *error) {
    struct side *side = &sides->at[index];
    vec_sort(&side->runs, compare_lengths);
    struct side_run *middle = &side->runs.at[(side->runs.count - 1) / 2];
    *median = middle->digest;
    median->name = side->name;
    middle->digest = (struct digest){.name = NULL};
    return (side->runs.count % 2 || digest_blend(median, &middle[1].digest) || OUT_OF_MEMORY(error)) &&
           (!keeps_recording || recording_about(side->recording) ||
            load_run(sides, index, middle->path, NULL, &side->recording, error));
}

void side_free(struct side *side) {
    vec_each (run, &side->runs)
        digest_free(&run->digest);
    vec_free(&side->runs);
    recording_release(&side->recording);
}
