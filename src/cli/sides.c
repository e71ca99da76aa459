#include "cli/sides.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/session.h"

enum { MOST_REPEATS = 1000 };

struct loading {
    struct side *side;
    struct options options; /* with the present run's path */
    const struct options *all;
    size_t index;
    struct about *about;
    struct error *error;
};

static bool pass_on(const struct loading *loading, const char *path, const char *text, bool warning) {
    char line[2400];
    snprintf(line, sizeof line, "%.300s: %s", path, text);
    return (warning ? about_warn : about_note)(loading->about, strstr(text, path) ? text : line);
}

static bool take_digest(const struct loading *loading, struct session *session, struct digest *digest) {
    const char *path = loading->options.load.paths[0];
    const struct about *own = session_about(session);
    if (session->profile && !profile_is_timed(session->profile))
        return FAIL(loading->error, "its metric is not a time; choose one that is with --metric");
    bool whole = session->profile ? digest_of_profile(digest, session->profile)
                                  : digest_of_trace(digest, session->trace, session->range, NULL);
    if (whole && *digest->warning) whole = session_warn(session, digest->warning, loading->error);
    vec_each (warning, &own->warnings)
        whole = whole && pass_on(loading, path, *warning, true);
    vec_each (note, &own->notes)
        whole = whole && (loading->all->repeats || pass_on(loading, path, *note, false));
    if (!whole) return OUT_OF_MEMORY(loading->error);
    return digest->elapsed_ns > 0 || FAIL(loading->error, "it takes no time, so there is nothing to compare");
}

/* Either of the last two may be NULL. */
static bool load_run(struct loading *loading, const char *path, struct digest *digest,
                     struct recording *recording) {
    struct session session = {.options = &loading->options};
    loading->options.load = options_side(loading->all, &path, loading->index);
    bool loaded = session_open(&session, recording ? NEEDS_BARS : NEEDS_TIMES, loading->error) &&
                  (!digest || take_digest(loading, &session, digest));
    if (loaded && recording)
        *recording = (struct recording){trace_retain(session.trace), profile_retain(session.profile)};
    session_close(&session);
    if (!loaded && !strstr(loading->error->text, path))
        error_set(loading->error, "%s: %s", path, loading->error->text);
    return loaded;
}

static bool measure(struct loading *loading, const struct digest *digest) {
    const struct pattern *kinds = loading->all->kinds;
    int64_t chosen_ns = 0;
    vec_each (kind, &digest->kinds) {
        if (!kinds || kind->stands_in || !pattern_matches(kinds, kind->name)) continue;
        chosen_ns = min64(sum64(chosen_ns, kind->covered_ns), INT64_MAX / 2);
        loading->side->any_chosen = true;
    }
    return pattern_check(kinds, loading->error) && ((vec_push(&loading->side->elapsed_ns, digest->elapsed_ns) &&
                                                     vec_push(&loading->side->chosen_ns, chosen_ns)) ||
                                                    OUT_OF_MEMORY(loading->error));
}

struct repeat {
    struct digest digest;
    char path[PATH_MAX];
};

static int compare_repeats(const void *a, const void *b) {
    return compare64(((const struct repeat *)a)->digest.elapsed_ns,
                     ((const struct repeat *)b)->digest.elapsed_ns);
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

static bool load_entries(struct loading *loading, const char *folder, struct dirent **entries, size_t count,
                         struct repeat *repeats, size_t *loaded) {
    for (size_t i = 0; i < count; i++) {
        struct repeat *repeat = &repeats[*loaded];
        snprintf(repeat->path, sizeof repeat->path, "%s%s%s", folder,
                 folder[strlen(folder) - 1] == '/' ? "" : "/", entries[i]->d_name);
        if (belongs_to_archive(repeat->path)) continue;
        if (!session_spares(repeat->path, loading->all->output, loading->error)) return false;
        if (load_run(loading, repeat->path, &repeat->digest, NULL)) {
            if (!measure(loading, &repeats[(*loaded)++].digest)) return false;
            continue;
        }
        digest_free(&repeat->digest);
        error_set(loading->error, "a run is left out: %s", loading->error->text);
        say("warning: %s", loading->error->text);
        if (!about_warn(loading->about, loading->error->text)) return OUT_OF_MEMORY(loading->error);
    }
    return *loaded || FAIL(loading->error, "%s holds no run that can be used", folder);
}

static bool take_median(struct loading *loading, struct repeat *repeats, size_t count, bool keeps) {
    struct side *side = loading->side;
    for (size_t i = 1; i < count; i++)
        if (repeats[i].digest.of_profile != repeats->digest.of_profile)
            return FAIL(loading->error, "one of %s and %s is a profile and the other is not", repeats->path,
                        repeats[i].path);
    qsort(repeats, count, sizeof *repeats, compare_repeats);
    struct repeat *median = &repeats[(count - 1) / 2];
    side->digest = median->digest;
    median->digest = (struct digest){.name = NULL};
    return (count % 2 || digest_blend(&side->digest, &median[1].digest) || OUT_OF_MEMORY(loading->error)) &&
           (!keeps || load_run(loading, median->path, NULL, &side->recording));
}

static bool load_repeats(struct loading *loading, const char *folder, bool keeps) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0)
        return FAIL(loading->error, "cannot open %s as a folder of runs: %s", folder, strerror(errno));
    struct repeat *repeats = count > MOST_REPEATS ? NULL : allocate((size_t)count, sizeof *repeats);
    size_t loaded = 0;
    bool whole = repeats ? load_entries(loading, folder, entries, (size_t)count, repeats, &loaded) &&
                               take_median(loading, repeats, loaded, keeps)
                 : count > MOST_REPEATS
                     ? FAIL(loading->error, "%s holds more than 1,000 runs, the limit", folder)
                     : OUT_OF_MEMORY(loading->error);
    while (loaded)
        digest_free(&repeats[--loaded].digest);
    while (count)
        free(entries[--count]);
    free((void *)entries);
    free(repeats);
    return whole;
}

bool side_load(struct side *side, const struct options *options, size_t index, bool keeps, struct about *about,
               struct error *error) {
    const char *path = options->load.paths[min_size(index, options->load.path_count - 1)];
    struct loading loading = {side, *options, options, index, about, error};
    *side = (struct side){.any_chosen = false};
    if (options->repeats ? !load_repeats(&loading, path, keeps)
                         : !load_run(&loading, path, &side->digest, keeps ? &side->recording : NULL) ||
                               !measure(&loading, &side->digest))
        return false;
    char name[PATH_MAX + 40];
    snprintf(name, sizeof name, "%s", strcmp(path, "-") ? path : "standard input");
    if (options->steps.count > 1)
        snprintf(name, sizeof name, "step %lld%s%s", (long long)options->steps.at[index],
                 options->load.path_count > 1 ? " of " : "", options->load.path_count > 1 ? path : "");
    return (side->digest.name = dict_keep(&side->digest.texts, name)) || OUT_OF_MEMORY(error);
}

void side_free(struct side *side) {
    digest_free(&side->digest);
    vec_free(&side->elapsed_ns);
    vec_free(&side->chosen_ns);
    recording_release(&side->recording);
}
