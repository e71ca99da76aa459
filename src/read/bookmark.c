#include "read/bookmark.h"

#include <sys/stat.h>

#include "builder/snapshot.h"
#include "store/mapping.h"

/* A reader is given the last stretch of a file to come to the end of a record in. */
enum { LAST_STRETCH_BYTES = 64 << 10, CHECKED_BYTES = 4096, FREE_WASTE_BYTES = 64 << 20 };

/* It has one of the three. */
struct kept {
    void *items;
    size_t count;
    struct dict *dict;
    struct record_list records;
};

/* What must stay the same for a file to count as having grown. */
struct identity {
    keep_state *reader;
    uint64_t device, inode, circumstances;
    uint32_t first_checksum, last_checksum;
};

struct bookmark {
    int64_t offset, file_size; /* 0 if it marks nothing */
    struct identity identity;
    struct builder builder;
    VEC(struct kept) kept;
    size_t restored;
    bool restoring, failed;
    /* Names and args are never taken back, so what each load adds after the bookmark stays as waste. */
    int64_t text_bytes, waste_bytes;
};

struct bookmark *bookmark_create(void) {
    return allocate(1, sizeof(struct bookmark));
}

static void free_kept(struct kept *kept) {
    free(kept->items);
    if (kept->dict) dict_free(kept->dict);
    free(kept->dict);
    record_list_free(&kept->records);
}

static void clear(struct bookmark *bookmark) {
    vec_each (kept, &bookmark->kept)
        free_kept(kept);
    vec_free(&bookmark->kept);
    builder_free(&bookmark->builder);
    *bookmark = (struct bookmark){.waste_bytes = bookmark->waste_bytes};
}

void bookmark_free(struct bookmark *bookmark) {
    if (bookmark) clear(bookmark);
    free(bookmark);
}

bool bookmark_is_restoring(const struct bookmark *bookmark) {
    return bookmark->restoring;
}

static void save(struct bookmark *bookmark, struct kept kept, bool whole) {
    if (whole && vec_push(&bookmark->kept, kept)) return;
    free_kept(&kept);
    bookmark->failed = true;
}

static struct kept take(struct bookmark *bookmark) {
    struct kept kept = bookmark->kept.at[bookmark->restored];
    bookmark->kept.at[bookmark->restored++] = (struct kept){NULL};
    return kept;
}

static void save_items(struct bookmark *bookmark, const void *items, size_t count, size_t size) {
    void *copy = count ? malloc(count * size) : NULL;
    save(bookmark, (struct kept){copy ? memcpy(copy, items, count * size) : NULL, count}, copy || !count);
}

void bookmark_keep_bytes(struct bookmark *bookmark, void *bytes, size_t size) {
    if (bookmark->restoring)
        memcpy(bytes, bookmark->kept.at[bookmark->restored++].items, size);
    else
        save_items(bookmark, bytes, 1, size);
}

void bookmark_keep_items(struct bookmark *bookmark, void *address_of_items, size_t *count, size_t *capacity,
                         size_t size) {
    struct kept kept = {NULL};
    if (bookmark->restoring) {
        kept = take(bookmark);
        memcpy(address_of_items, (const void *)&kept.items, sizeof kept.items);
        *count = *capacity = kept.count;
    } else {
        memcpy((void *)&kept.items, address_of_items, sizeof kept.items);
        save_items(bookmark, kept.items, *count, size);
    }
}

void bookmark_keep_dict(struct bookmark *bookmark, struct dict *dict) {
    struct dict *copy = bookmark->restoring ? take(bookmark).dict : malloc(sizeof *copy);
    if (bookmark->restoring) {
        *dict = *copy;
        free(copy);
    } else {
        save(bookmark, (struct kept){.dict = copy}, copy && dict_copy(copy, dict));
    }
}

void bookmark_keep_records(struct bookmark *bookmark, struct record_list *list) {
    if (bookmark->restoring) {
        *list = take(bookmark).records;
        return;
    }
    struct kept kept = {NULL};
    bool whole = record_list_copy(&kept.records, list);
    save(bookmark, kept, whole);
}

void bookmark_keep_complaints(struct bookmark *bookmark, struct complaints *complaints) {
    KEEP(bookmark, complaints->count);
    KEEP(bookmark, complaints->last);
}

static uint32_t checksum_before(const struct source *source, int64_t end) {
    char bytes[CHECKED_BYTES];
    size_t size = (size_t)min64(end, sizeof bytes);
    return part_checksum(bytes, source_read_at(source, bytes, size, end - (int64_t)size));
}

/* Of what the load has found before it reads. */
static uint64_t signature_so_far(const struct trace *trace) {
    const text_vec *lists[] = {&trace->about.files, &trace->about.warnings, &trace->about.notes};
    uint64_t sum = part_checksum(trace->steps.at, trace->steps.count * sizeof *trace->steps.at);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each (text, lists[i])
            sum = sum * 31 + part_checksum(*text, strlen(*text));
    return sum;
}

static struct identity identity_of(const struct load *load, const struct source *source, keep_state *keep,
                                   int64_t offset) {
    struct stat status = {0};
    fstat(source->descriptor, &status);
    return (struct identity){keep,
                             status.st_dev,
                             status.st_ino,
                             load->circumstances,
                             checksum_before(source, min64(offset, CHECKED_BYTES)),
                             checksum_before(source, offset)};
}

static bool has_only_grown(const struct load *load, const struct source *source, keep_state *keep,
                           const struct bookmark *bookmark) {
    struct identity identity = identity_of(load, source, keep, bookmark->offset);
    return bookmark->offset && source->file_size > bookmark->file_size &&
           !memcmp(&identity, &bookmark->identity, sizeof identity);
}

bool load_resume(struct load *load, struct source *source, keep_state *keep, void *state) {
    struct bookmark *bookmark = load->options->bookmark;
    if (!bookmark) return false;
    load->circumstances += signature_so_far(load->builder.trace);
    source_peek(source, 1, &(size_t){0}); /* which tells whether it is compressed */
    bool possible = load->inputs.count == 1 && source_plain_bytes_left(source),
         resumes = possible && has_only_grown(load, source, keep, bookmark);
    size_t stretch_bytes = load->options->piece_bytes ? min_size(load->options->piece_bytes, LAST_STRETCH_BYTES)
                                                      : LAST_STRETCH_BYTES;
    if (possible) load->bookmark_from = max64(source->file_size - (int64_t)stretch_bytes, 1);
    if (resumes) {
        load->first_trace = trace_retain(load->builder.trace);
        builder_free(&load->builder);
        memcpy(&load->builder, &bookmark->builder, sizeof load->builder);
        memset(&bookmark->builder, 0, sizeof bookmark->builder);
        source_confine(source, bookmark->offset, INT64_MAX);
        bookmark->restoring = true;
        keep(bookmark, state);
    } else {
        bookmark->waste_bytes = 0;
    }
    clear(bookmark);
    return resumes;
}

void load_bookmark(struct load *load, const struct source *source, keep_state *keep, void *state) {
    struct bookmark *bookmark = load->options->bookmark;
    bool wanted = load->bookmark_from;
    load->bookmark_from = 0;
    if (!wanted || load->builder.stopped || source->stopped || *source->damage ||
        !builder_copy(&bookmark->builder, &load->builder))
        return;
    keep(bookmark, state);
    bookmark->offset = source->offset;
    bookmark->file_size = source->file_size;
    bookmark->identity = identity_of(load, source, keep, source->offset);
    bookmark->text_bytes = builder_text_bytes(&load->builder);
    if (bookmark->failed) clear(bookmark);
}

void load_review_bookmark(struct load *load) {
    struct bookmark *bookmark = load->options->bookmark;
    if (!bookmark || !bookmark->offset) return;
    bool own = bookmark->builder.trace->about.names == load->builder.trace->about.names;
    bookmark->waste_bytes += builder_text_bytes(&load->builder) - bookmark->text_bytes;
    if (!own || bookmark->waste_bytes > FREE_WASTE_BYTES + bookmark->offset / 4) clear(bookmark);
}
