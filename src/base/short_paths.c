#include "base/short_paths.h"

struct ending {
    const char *path;
    size_t start, end; /* of the parts that are kept so far; the end is before any trailing slash */
    size_t folder_size;
    uint32_t id;
};

static void take_in_a_part(struct ending *ending) {
    while (ending->start && ending->path[ending->start - 1] == '/')
        ending->start--;
    while (ending->start && ending->path[ending->start - 1] != '/')
        ending->start--;
}

static struct ending last_part(const char *path) {
    struct ending ending = {.path = path, .end = strlen(path)};
    while (ending.end && path[ending.end - 1] == '/')
        ending.end--;
    ending.start = ending.end;
    take_in_a_part(&ending);
    ending.folder_size = ending.start;
    return ending;
}

/* Lengthens those that stand for more than one path, and says in `grown` whether there were any. */
static bool tell_apart(struct ending *endings, size_t count, bool *grown) {
    struct meaning_of_ending {
        const struct ending *first;
        bool ambiguous;
    };
    struct dict ids = {0};
    VEC(struct meaning_of_ending) meanings = {0};
    bool enough = true;
    for (struct ending *own = endings; enough && own < endings + count; own++) {
        struct meaning_of_ending *meaning =
            dict_value(&ids, &meanings, own->path + own->start, own->end - own->start);
        if (!(enough = meaning)) break;
        own->id = (uint32_t)(meaning - meanings.at);
        if (!meaning->first) meaning->first = own;
        meaning->ambiguous |=
            meaning->first->end != own->end || memcmp(meaning->first->path, own->path, own->end);
    }
    *grown = false;
    for (struct ending *own = endings; enough && own < endings + count; own++) {
        if (!own->start || !meanings.at[own->id].ambiguous) continue;
        take_in_a_part(own);
        *grown = true;
    }
    dict_free(&ids);
    vec_free(&meanings);
    return enough;
}

bool short_paths_init(struct short_paths *shorts, const char *const *paths, size_t count) {
    *shorts = (struct short_paths){0};
    struct ending *endings = allocate(count, sizeof *endings);
    bool enough = endings;
    for (size_t i = 0; enough && i < count; i++)
        endings[i] = last_part(paths[i]);
    for (bool grown = true; enough && grown;)
        enough = tell_apart(endings, count, &grown);
    for (size_t i = 0; enough && i < count; i++) {
        if (endings[i].folder_size <= strlen("/")) continue;
        size_t known = shorts->hidden.count;
        uint32_t *hidden = dict_value(&shorts->folders, &shorts->hidden, paths[i], endings[i].folder_size);
        if ((enough = hidden) && (shorts->hidden.count > known || endings[i].start < *hidden))
            *hidden = (uint32_t)endings[i].start;
    }
    free(endings);
    return enough;
}

void short_paths_free(struct short_paths *shorts) {
    dict_free(&shorts->folders);
    vec_free(&shorts->hidden);
}

/* By the longest folder that the text begins with. */
static size_t hidden_at(const struct short_paths *shorts, const char *text) {
    for (const char *slash = strrchr(text, '/'); slash; slash = memrchr(text, '/', (size_t)(slash - text))) {
        uint32_t id = dict_find(&shorts->folders, text, (size_t)(slash + 1 - text));
        if (id != NO_ID) return shorts->hidden.at[id];
    }
    return 0;
}

void short_paths_apply(const struct short_paths *shorts, char *text) {
    for (char *word = text; shorts->hidden.count && *word; word += *word != '\0') {
        size_t hidden = hidden_at(shorts, word);
        memmove(word, word + hidden, strlen(word + hidden) + 1);
        word += strcspn(word, " (\"'`");
    }
}
