#include "viewer/browsing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { MOST_RECENT = 10, MOST_ENTRIES = 100000 };

void expand_home(char path[PATH_MAX], const char *typed) {
    const char *home = text_starts(typed, "~/") ? getenv("HOME") : NULL;
    snprintf(path, PATH_MAX, "%s%s", home ? home : "", typed + !!home);
}

/* Folders come first. */
static int compare_entries(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    int order = !!*path_name(first) - !!*path_name(second);
    return order ? order : text_compare_natural(first, second);
}

/* Returns an errno, or 0. */
static int list_folder(const char *typed, char place[PATH_MAX], char_vec *entries) {
    char path[PATH_MAX];
    expand_home(path, *typed ? typed : ".");
    if (!realpath(path, place)) *place = '\0';
    DIR *folder = opendir(path);
    if (!folder) return errno;
    struct dict texts = {0};
    text_vec names = {0};
    bool ok = true;
    for (const struct dirent *entry; ok && names.count < MOST_ENTRIES && (entry = readdir(folder));) {
        struct stat status;
        bool is_folder = entry->d_type == DT_DIR ||
                         (entry->d_type != DT_REG && !fstatat(dirfd(folder), entry->d_name, &status, 0) &&
                          S_ISDIR(status.st_mode));
        snprintf(path, sizeof path, "%s%s", entry->d_name, is_folder ? "/" : "");
        const char *name = dict_keep(&texts, path);
        ok = name && (!strcmp(name, "./") || vec_push(&names, name));
    }
    closedir(folder);
    vec_sort(&names, compare_entries);
    vec_each (name, &names)
        ok = ok && vec_append(entries, *name, strlen(*name) + 1);
    vec_free(&names);
    dict_free(&texts);
    return ok ? 0 : ENOMEM;
}

/* The list has a path on each line, the latest first. */
static void read_recent(struct browsing *browsing, const char *but) {
    char line[PATH_MAX + 2];
    FILE *file = fopen(browsing->recent_path, "re");
    for (int left = MOST_RECENT - !!*but; file && left && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\r\n")] = '\0';
        left -= *line == '/' && strcmp(line, but) && vec_append(&browsing->recent, line, strlen(line) + 1);
    }
    if (file) fclose(file);
}

/* It is a convenience, so a list that cannot be written is left as it was. */
static void write_recent(const struct browsing *browsing) {
    char temporary[PATH_MAX + 32];
    snprintf(temporary, sizeof temporary, "%s.%d", browsing->recent_path, getpid());
    for (char *slash = strchr(temporary + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(temporary, 0700);
        *slash = '/';
    }
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) return;
    bool written = true;
    for (size_t at = 0; at < browsing->recent.count; at += strlen(browsing->recent.at + at) + 1)
        written &= dprintf(descriptor, "%s\n", browsing->recent.at + at) > 0;
    if (close(descriptor) || !written || rename(temporary, browsing->recent_path)) unlink(temporary);
}

static void browse(void *context) {
    struct browsing *browsing = context;
    char whole[PATH_MAX];
    browsing->entries.count = browsing->recent.count = 0;
    bool adds = *browsing->adding && realpath(browsing->adding, whole) && !strpbrk(whole, "\r\n") &&
                vec_append(&browsing->recent, whole, strlen(whole) + 1);
    if (browsing->recent_path) read_recent(browsing, adds ? whole : "");
    if (browsing->recent_path && adds) write_recent(browsing);
    if (browsing->lists) browsing->fault = list_folder(browsing->folder, browsing->place, &browsing->entries);
}

static void swap_texts(char_vec *one, char_vec *other) {
    char_vec held = *one;
    *one = *other;
    *other = held;
}

bool browsing_poll(struct browsing *browsing, struct view *view, int wait_ms) {
    struct chooser *chooser = &view->sheet.chooser;
    bool listed =
        job_collect(&browsing->job, wait_ms) && browsing->lists && !strcmp(browsing->folder, chooser->folder);
    if (listed) {
        swap_texts(&chooser->entries, &browsing->entries);
        swap_texts(&chooser->recent, &browsing->recent);
        chooser->fault = browsing->fault;
        snprintf(chooser->place, sizeof chooser->place, "%s", browsing->place);
        chooser->listed = true;
        chooser->rows.count = 0;
    }
    if (browsing->job.started) return listed;
    if (view->sheet.type == SHEET_OPEN &&
        (!view->sheet.chooser.listed || strcmp(chooser->filter, view->sheet.typed.text)))
        chooser_list(chooser, view->sheet.typed.text);
    browsing->lists = view->sheet.type == SHEET_OPEN && !chooser->listed;
    if (!browsing->lists && !*browsing->opened) return listed;
    memcpy(browsing->folder, chooser->folder, sizeof browsing->folder);
    memcpy(browsing->adding, browsing->opened, sizeof browsing->adding);
    *browsing->opened = '\0';
    job_start(&browsing->job, browse, browsing, view->document.questions.waker);
    return listed;
}

void browsing_free(struct browsing *browsing) {
    job_stop(&browsing->job);
    vec_free(&browsing->entries);
    vec_free(&browsing->recent);
}
