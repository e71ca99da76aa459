#include "read/subfolders.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/text.h"
#include "read/formats.h"

enum { DEEPEST = 3, PEEKED_BYTES = 4096 };

static bool is_trace(const char *path) {
    const struct format *format = format_claiming(path_name(path));
    struct source *source = format && format->is_surely_one ? source_open(path, &(struct error){""}) : NULL;
    bool sure = source && format->is_surely_one(source_peek(source, PEEKED_BYTES, &(size_t){0}));
    source_close(source);
    return sure;
}

/* Each folder in plugins/profile is a run of its own, named by its date. */
static void keep_last_run(struct load *load, text_vec *found, size_t first) {
    if (found->count - first < 2) return;
    builder_note(&load->builder, "this is the last of %s profiles, %s; name the folder of another to open that",
                 format_count((int64_t)(found->count - first)).text, path_name(vec_last(found)));
    found->at[first] = vec_last(found);
    found->count = first + 1;
}

static void search(struct load *load, const char *folder, int depth, text_vec *found) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    size_t before = found->count;
    bool holds = false;
    for (int i = 0; i < count; free(entries[i++])) {
        char path[PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s%s%s", folder, *path_name(folder) ? "/" : "", entries[i]->d_name);
        if (holds || *entries[i]->d_name == '.' || !load_progress(load) || stat(path, &status)) continue;
        if (S_ISDIR(status.st_mode) && depth < DEEPEST) search(load, path, depth + 1, found);
        holds = depth && S_ISREG(status.st_mode) && is_trace(path);
    }
    if (count >= 0) free(entries);
    if (holds)
        found->count = before,
        builder_check(&load->builder, vec_push(found, builder_path(&load->builder, folder)));
    if (strstr(folder, "plugins/profile")) keep_last_run(load, found, before);
}

void subfolders_find(struct load *load, const char *folder, text_vec *found) {
    search(load, folder, 0, found);
}
