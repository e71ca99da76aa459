#include "model/about.h"

#include "base/text.h"
#include "base/units.h"
#include "store/texts.h"

bool about_init(struct about *about) {
    *about = (struct about){.format = "", .title = "", .names = calloc(1, sizeof(struct names))};
    if (!about->names) return false;
    atomic_init(&about->names->references, 1);
    return (about->names->members = calloc(1, sizeof(struct texts)));
}

bool about_copy(struct about *copy, const struct about *about) {
    *copy = *about;
    copy->names->references++;
    bool ok = vec_copy(&copy->files, &about->files);
    ok &= vec_copy(&copy->warnings, &about->warnings);
    ok &= vec_copy(&copy->notes, &about->notes);
    return ok;
}

void about_free(struct about *about) {
    vec_free(&about->files);
    vec_free(&about->warnings);
    vec_free(&about->notes);
    if (about->names && atomic_fetch_sub(&about->names->references, 1) == 1) {
        dict_free(&about->names->dict);
        dict_free(&about->names->others);
        short_paths_free(&about->names->short_paths);
        if (about->names->members) texts_free(about->names->members);
        free(about->names->members);
        if (about->names->unpacked) about->names->free_unpacked(about->names->unpacked);
        mapping_close(about->names->mapping);
        free(about->names);
    }
    about->names = NULL;
}

void about_check_unchanged(const struct about *about) {
    mapping_check_unchanged(about->names->mapping);
}

bool about_is_revoked(const struct about *about) {
    return mapping_is_revoked(about->names->mapping);
}

bool about_damage(const struct about *about, struct error *warning) {
    const struct mapping *mapping = about->names->mapping;
    int64_t parts = mapping ? (int64_t)mapping->damaged_parts : 0;
    if (parts)
        error_set(
            warning,
            "%s is damaged in %s part%s, the first at byte %zu. What was there is missing, though totals may still count it; pack or copy the file again",
            path_name(mapping->name), format_count(parts).text, plural(parts),
            (size_t)mapping->first_damaged_byte);
    return parts;
}

const char *about_keep(struct about *about, const char *text) {
    return dict_keep(&about->names->dict, text);
}

const char *about_keep_path(struct about *about, const char *text) {
    return dict_keep(&about->names->others, text);
}

bool about_name_inputs(struct about *about, const char *const *paths, size_t count) {
    return short_paths_init(&about->names->short_paths, paths, count);
}

static bool add_text(struct about *about, text_vec *list, const char *text) {
    char *shortened = strdup(text);
    if (shortened) short_paths_apply(&about->names->short_paths, shortened);
    const char *kept = shortened ? about_keep(about, shortened) : NULL;
    free(shortened);
    return kept && vec_push(list, kept);
}

bool about_warn(struct about *about, const char *text) {
    return add_text(about, &about->warnings, text);
}

bool about_note(struct about *about, const char *text) {
    return add_text(about, &about->notes, text);
}
