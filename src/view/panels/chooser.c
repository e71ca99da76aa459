#include "view/panels/chooser.h"

#include "base/text.h"

void chooser_free(struct chooser *chooser) {
    vec_free(&chooser->entries);
    vec_free(&chooser->recent);
    vec_free(&chooser->rows);
}

static void add_matches(struct chooser *chooser, const char_vec *names, struct choice choice,
                        const char *wanted, bool as_start) {
    for (size_t at = 0; at < names->count; at += strlen(choice.name) + 1) {
        choice.name = names->at + at;
        bool hidden =
            choice.type == CHOICE_ENTRY && *choice.name == '.' && *wanted != '.' && strcmp(choice.name, "../");
        if (!hidden && strcasestr(choice.name, wanted) &&
            (choice.type == CHOICE_RECENT || text_starts(choice.name, wanted) == as_start))
            (void)vec_push(&chooser->rows, choice);
    }
}

/* Names that begin with what is typed come before those that only hold it. */
void chooser_list(struct chooser *chooser, const char *typed) {
    const char *wanted = path_name(typed);
    size_t length = (size_t)(wanted - typed);
    if (strlen(chooser->folder) != length || strncmp(chooser->folder, typed, length)) {
        snprintf(chooser->folder, sizeof chooser->folder, "%.*s", (int)length, typed);
        chooser->listed = false;
    }
    if (chooser->listed && chooser->rows.count && !strcmp(chooser->filter, typed)) return;
    snprintf(chooser->filter, sizeof chooser->filter, "%s", typed);
    chooser->rows.count = 0;
    if (!chooser->listed) return;
    if (!*typed) add_matches(chooser, &chooser->recent, (struct choice){CHOICE_RECENT}, "", true);
    if (!*wanted && !chooser->fault)
        (void)vec_push(&chooser->rows, (struct choice){CHOICE_RUN, "Open this folder as one run"});
    add_matches(chooser, &chooser->entries, (struct choice){CHOICE_ENTRY}, wanted, true);
    add_matches(chooser, &chooser->entries, (struct choice){CHOICE_ENTRY}, wanted, false);
    if (*typed && !length) add_matches(chooser, &chooser->recent, (struct choice){CHOICE_RECENT}, wanted, true);
}

/* False if the path has no folder to drop. */
static bool drop_last_folder(char *path) {
    size_t length = strlen(path);
    if (length < 2) return length;
    char *last = memrchr(path, '/', length - 1);
    last = last ? last + 1 : path;
    if (*last == '.' || *last == '~') return false;
    *last = '\0';
    return true;
}

bool chooser_take(struct chooser *chooser, size_t row, struct text_box *typed) {
    struct choice choice =
        row < chooser->rows.count ? chooser->rows.at[row] : (struct choice){CHOICE_RECENT, typed->text};
    char *path = chooser->chosen;
    snprintf(path, sizeof chooser->chosen, "%s", choice.type == CHOICE_RECENT ? choice.name : chooser->folder);
    if (choice.type == CHOICE_RUN && !*path) snprintf(path, sizeof chooser->chosen, ".");
    if (choice.type != CHOICE_ENTRY) return *path;
    if (strcmp(choice.name, "../") || !drop_last_folder(path))
        text_append(path, sizeof chooser->chosen, "%s", choice.name);
    if (*path_name(choice.name)) return true;
    text_box_set(typed, path);
    return false;
}
