#include "read/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/sort.h"
#include "base/text.h"
#include "read/catalogue.h"
#include "read/formats.h"
#include "read/subfolders.h"

static const struct format *forced_format(const struct load *load) {
    return load->options->format ? format_named(load->options->format) : NULL;
}

/* It takes the input's source. */
static bool add_input(struct load *load, struct input input) {
    if (!input.format->open) builder_file(&load->builder, input.path);
    bool wanted = !forced_format(load) || input.format == forced_format(load);
    if (wanted && builder_check(&load->builder, vec_push(&load->inputs, input))) return true;
    source_close(input.source);
    return !wanted || OUT_OF_MEMORY(&load->error);
}

/* Sets its format, and leaves a pipe open. */
static bool sniff_input(struct load *load, struct input *input) {
    struct source *source = load_open(load, input);
    input->resume_offset = 0;
    if (!source) return false;
    input->format =
        forced_format(load) && !input->found ? forced_format(load) : format_sniff(source, &load->error);
    if (input->format && !input->format->open && source->regular && format_is_packed(source)) {
        error_set(&load->error,
                  "%s is a packed trace, not of the format %s; name the file that it was packed from",
                  source->name, input->format->name);
        input->format = NULL;
    }
    if (input->format && (!source->regular || !strcmp(input->path, "-")))
        input->source = source;
    else
        source_close(source);
    return input->format;
}

static bool add_file(struct load *load, const char *path, int64_t size, bool found) {
    struct input input = {.path = builder_path(&load->builder, path), .size = size, .found = found};
    return sniff_input(load, &input) && add_input(load, input);
}

/* A file in a folder that could not be read, and that matters only if the folder turns out to be of that
 * format. */
struct doubt {
    const struct format *format;
    const char *error;
};

typedef VEC(struct doubt) doubt_vec;

static void note_unreadable(struct load *load, const char *name, doubt_vec *doubts) {
    const struct format *meant = format_claiming(name);
    if (meant && meant->yields)
        builder_check(&load->builder,
                      vec_push(doubts, (struct doubt){meant, builder_path(&load->builder, load->error.text)}));
    else if (meant)
        load_demote_error(load);
}

/* What an entry of a folder has turned out to be. */
struct probe {
    int64_t size;
    int format; /* see format_number */
    enum { PROBE_OTHER, PROBE_FILE, PROBE_FOLDER } type;
};

typedef VEC(struct probe) probe_vec;

static const char *path_in(const char *folder, const struct dirent *entry, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s%s%s", folder, *path_name(folder) ? "/" : "", entry->d_name);
    return path;
}

/* The loaders each look at a part of the one folder that they were given. */
static void probe_entries(struct load *load, const char *folder, struct dirent **entries, size_t count,
                          probe_vec *probes) {
    struct builder *builder = &load->builder;
    bool shared = load->options->path_count == 1 && folder == load->options->paths[0];
    size_t members = shared ? share_loader_count(builder) : 1, member = shared ? share_loader(builder) : 0;
    for (size_t i = count * member / members; i < count * (member + 1) / members && load_progress(load); i++) {
        char path[PATH_MAX];
        struct stat status;
        struct probe probe = {0, -1, PROBE_OTHER};
        struct input input = {.path = path_in(folder, entries[i], path), .found = true};
        if (*entries[i]->d_name != '.' && !stat(path, &status))
            probe = (struct probe){status.st_size, -1,
                                   S_ISREG(status.st_mode)   ? PROBE_FILE
                                   : S_ISDIR(status.st_mode) ? PROBE_FOLDER
                                                             : PROBE_OTHER};
        if (probe.type == PROBE_FILE && sniff_input(load, &input)) probe.format = format_number(input.format);
        source_close(input.source);
        builder_check(builder, vec_push(probes, probe));
    }
    if (!shared) return;
    share_insist(builder, (int64_t)count);
    SHARE_WITH_ALL(builder, probes);
}

static bool has_original(const struct format *format, struct dirent **entries, size_t count, const char *name) {
    const char *part = format->original_of ? format->original_of(name) : NULL;
    for (size_t i = 0; part && i < count; i++)
        if (strstr(entries[i]->d_name, part)) return true;
    return false;
}

static bool add_folder(struct load *load, const char *folder, bool top, doubt_vec *doubts) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0) return FAIL(&load->error, "cannot read %s: %s", folder, strerror(errno));
    size_t before = load->inputs.count;
    char path[PATH_MAX];
    probe_vec probes = {0};
    probe_entries(load, folder, entries, (size_t)count, &probes);
    for (size_t i = 0; i < probes.count && !load->builder.stopped; i++) {
        struct input input = {
            .format = format_numbered(probes.at[i].format), .size = probes.at[i].size, .found = true};
        if (input.format && has_original(input.format, entries, (size_t)count, entries[i]->d_name)) {
            builder_note(&load->builder, "%s is taken for a copy of another input, and passed over",
                         entries[i]->d_name);
        } else if (input.format) {
            input.path = builder_path(&load->builder, path_in(folder, entries[i], path));
            add_input(load, input);
        } else if (probes.at[i].type == PROBE_FILE && format_claiming(entries[i]->d_name) &&
                   !add_file(load, path_in(folder, entries[i], path), input.size, true)) {
            note_unreadable(load, entries[i]->d_name, doubts); /* the second look has given the cause */
        }
    }
    /* TAU keeps each metric of a run in a subfolder; those count only if the folder itself has nothing. */
    for (size_t i = 0, end = top && load->inputs.count == before ? probes.count : 0;
         i < end && load_progress(load); i++)
        if (probes.at[i].type == PROBE_FOLDER && text_starts(entries[i]->d_name, "MULTI_") &&
            !add_folder(load, path_in(folder, entries[i], path), false, doubts))
            load_demote_error(load);
    text_vec below = {0};
    if (top && load->inputs.count == before) subfolders_find(load, folder, &below);
    vec_each (subfolder, &below)
        if (!add_folder(load, *subfolder, false, doubts)) load_demote_error(load);
    vec_free(&below);
    vec_free(&probes);
    while (count)
        free(entries[--count]);
    free(entries);
    return load->inputs.count > before || FAIL(&load->error, "%s holds no trace that laneview reads", folder);
}

static bool add_path(struct load *load, const char *path, doubt_vec *doubts) {
    struct stat status = {0};
    if (strcmp(path, "-") && stat(path, &status))
        return FAIL(&load->error, "cannot open %s: %s", path, strerror(errno));
    return S_ISDIR(status.st_mode) ? add_folder(load, path, true, doubts)
                                   : add_file(load, path, S_ISREG(status.st_mode) ? status.st_size : 0, false);
}

/* Links of different names count as different files, since a name may tell the rank or the step. */
static bool seen_before(struct dict *seen, const char *path) {
    struct stat status;
    if (stat(path, &status)) return false;
    char key[NAME_MAX + 64];
    snprintf(key, sizeof key, "%ju %ju %s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
             path_name(path));
    uint32_t known = seen->count;
    return dict_add(seen, key, strlen(key)) < known;
}

/* Compares no more than the shorter has, so that a copy that was cut short still counts as one. */
static bool begin_alike(const char *first, const char *second) {
    enum { COMPARED_BYTES = 64 << 10 };
    struct error ignored;
    struct source *a = source_open(first, &ignored), *b = source_open(second, &ignored);
    size_t sizes[2];
    const char *starts[] = {a ? source_peek(a, COMPARED_BYTES, &sizes[0]) : NULL,
                            b ? source_peek(b, COMPARED_BYTES, &sizes[1]) : NULL};
    bool alike =
        a && b && !memcmp(starts[0], starts[1], min_size(min_size(sizes[0], sizes[1]), COMPARED_BYTES));
    source_close(a);
    source_close(b);
    return alike;
}

/* gzip -k and zstd leave the original beside the copy, and a file may be named twice, in two spellings. */
static void drop_copies(struct load *load) {
    struct dict names = {0}, files = {0};
    text_vec originals = {0}; /* for each name */
    size_t kept = 0;
    vec_each (input, &load->inputs) {
        const char *extension = path_extension(input->path);
        size_t length = strlen(input->path) -
                        (!strcmp(extension, "gz") || !strcmp(extension, "zst") ? strlen(extension) + 1 : 0);
        bool again = load->options->path_count > 1 && !input->source && seen_before(&files, input->path);
        const char **original =
            input->source || again ? NULL : dict_value(&names, &originals, input->path, length);
        bool copy = again || (original && *original && begin_alike(*original, input->path));
        if (original && !*original) *original = input->path;
        if (!copy)
            load->inputs.at[kept++] = *input;
        else
            builder_note(&load->builder, "%s is taken for a copy of another input, and passed over",
                         input->path);
    }
    load->inputs.count = kept;
    dict_free(&names);
    vec_free(&originals);
    dict_free(&files);
}

/* Keeps the files that open together with the leading one. */
static bool choose_family(struct load *load) {
    struct input leader = load->inputs.at[0];
    vec_each (input, &load->inputs)
        if (leader.found &&
            (!input->found || (leader.format->yields && !input->format->yields) || leader.format->open))
            leader = *input;
    vec_each (input, &load->inputs) {
        bool family = input->format->read == leader.format->read;
        if (input->path != leader.path && (family ? !leader.format->several : !input->found))
            return FAIL(&load->error, "%s (%s) and %s (%s) cannot be opened together; name one of them",
                        leader.path, leader.format->name, input->path, input->format->name);
    }
    size_t kept = 0;
    const char *passed_over = NULL;
    vec_each (input, &load->inputs) {
        if (input->format->read == leader.format->read)
            load->inputs.at[kept++] = *input;
        else
            passed_over = input->path;
    }
    if (passed_over)
        builder_note(&load->builder, "files of another format were passed over, such as %s", passed_over);
    load->inputs.count = kept;
    return true;
}

static bool find_all(struct load *load, doubt_vec *doubts) {
    for (size_t i = 0; i < load->options->path_count; i++) {
        const char *path = load->options->paths[i];
        if (add_path(load, path, doubts)) continue;
        struct stat status;
        if (load->options->path_count == 1 || (strcmp(path, "-") && stat(path, &status))) return false;
        load_demote_error(load);
    }
    drop_copies(load);
    if (!load->inputs.count) return FAIL(&load->error, "none of the inputs is a trace");
    return choose_family(load);
}

static bool take_file(struct load *load, const struct catalogued *file) {
    builder_file(&load->builder, file->path);
    return vec_push(
        &load->inputs,
        (struct input){.path = file->path, .format = file->format, .size = file->size, .found = file->found});
}

/* The step's own files and those of no step; and one of another step, which tells the reader that there are
 * several, and may lend its tick rate. */
static bool take_from_catalogue(struct load *load, const struct catalogue *catalogue) {
    const struct catalogued *files = catalogue->files.at;
    int64_t step = load->options->step;
    size_t count = catalogue->files.count,
           first = FIRST_WHERE(i, catalogue->stepless, count, files[i].step >= step), end = first;
    bool ok = true;
    for (; end < count && files[end].step == step; end++)
        ok = ok && take_file(load, &files[end]);
    for (size_t i = 0; i < catalogue->stepless; i++)
        ok = ok && take_file(load, &files[i]);
    size_t other = files[catalogue->dump].step != step ? catalogue->dump
                   : first > catalogue->stepless       ? first - 1
                                                       : end;
    return (ok && (other == count || take_file(load, &files[other]))) || OUT_OF_MEMORY(&load->error);
}

bool inputs_find(struct load *load) {
    const struct catalogue *catalogue = load->options->catalogue;
    if (catalogue && catalogue->files.count) return take_from_catalogue(load, catalogue);
    doubt_vec doubts = {0};
    bool found = find_all(load, &doubts);
    vec_each (doubt, &doubts) {
        if (!found || doubt->format != load->inputs.at[0].format) continue;
        error_set(&load->error, "%s", doubt->error);
        load_demote_error(load);
    }
    vec_free(&doubts);
    return found;
}
