#include "read/bookmark.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "builder/snapshot.h"
#include "read/io/checksums.h"
#include "store/mapping.h"

/* A reader is given the last stretch of a file to come to the end of a record in. */
enum { LAST_STRETCH_BYTES = 64 << 10, FREE_WASTE_BYTES = 64 << 20 };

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
};

struct bookmark {
    int64_t offset; /* 0 if it marks nothing */
    int descriptor; /* of the file, if it marks something */
    struct checksums checksums;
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
    if (bookmark->offset) close(bookmark->descriptor);
    *bookmark = (struct bookmark){.checksums = bookmark->checksums, .waste_bytes = bookmark->waste_bytes};
}

void bookmark_free(struct bookmark *bookmark) {
    if (!bookmark) return;
    clear(bookmark);
    checksums_free(&bookmark->checksums);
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

/* Of what the load has found before it reads. */
static uint64_t signature_so_far(const struct trace *trace) {
    const text_vec *lists[] = {&trace->about.files, &trace->about.warnings, &trace->about.notes};
    uint64_t sum = part_checksum(trace->steps.at, trace->steps.count * sizeof *trace->steps.at);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each (text, lists[i])
            sum = sum * 31 + part_checksum(*text, strlen(*text));
    return sum;
}

static struct identity identity_of(const struct load *load, const struct source *source, keep_state *keep) {
    struct stat status = {0};
    fstat(source->descriptor, &status);
    return (struct identity){keep, status.st_dev, status.st_ino, load->circumstances};
}

/* The rest of a large file is left to bookmark_verify_more, so that new rows need not wait for it. */
static bool seems_only_grown(const struct load *load, const struct source *source, keep_state *keep,
                             struct bookmark *bookmark) {
    struct identity identity = identity_of(load, source, keep);
    struct checksums *checksums = &bookmark->checksums;
    return bookmark->offset && source->end >= checksums->file_size &&
           !memcmp(&identity, &bookmark->identity, sizeof identity) &&
           checksums_verify_at(checksums, source->descriptor, 0) &&
           checksums_verify_at(checksums, source->descriptor, bookmark->offset - 1) &&
           checksums_grow(checksums, source->end) && checksums_verify_more(checksums, source->descriptor);
}

static bool is_verified(const struct bookmark *bookmark) {
    return !bookmark || !bookmark->offset || !bookmark->checksums.owed;
}

bool bookmark_verify_more(struct bookmark *bookmark) {
    if (is_verified(bookmark) || checksums_verify_more(&bookmark->checksums, bookmark->descriptor)) return true;
    clear(bookmark);
    return false;
}

static bool begin_checksums(struct checksums *checksums, const struct source *source) {
    checksums_free(checksums);
    if (!checksums_grow(checksums, source->end)) return false;
    checksums->owed = 0;
    checksums_cover(checksums, source->descriptor, 0, (size_t)source->file_bytes);
    return true;
}

bool load_resume(struct load *load, struct source *source, keep_state *keep, void *state) {
    struct bookmark *bookmark = load->options->bookmark;
    if (!bookmark) return false;
    load->circumstances += signature_so_far(load->builder.trace);
    source_peek(source, 1, &(size_t){0}); /* which tells whether it is compressed */
    bool possible = load->inputs.count == 1 && source_plain_bytes_left(source);
    if (possible) source->end = max64(source->file_size, source->file_bytes);
    bool resumes = possible && seems_only_grown(load, source, keep, bookmark);
    possible = resumes || (possible && begin_checksums(&bookmark->checksums, source));
    if (possible) source->checksums = &bookmark->checksums;
    size_t stretch_bytes = load->options->piece_bytes ? min_size(load->options->piece_bytes, LAST_STRETCH_BYTES)
                                                      : LAST_STRETCH_BYTES;
    if (possible) load->bookmark_from = max64(source->file_size - (int64_t)stretch_bytes, 1);
    if (resumes) {
        load->first_trace = trace_retain(load->builder.trace);
        builder_free(&load->builder);
        memcpy(&load->builder, &bookmark->builder, sizeof load->builder);
        memset(&bookmark->builder, 0, sizeof bookmark->builder);
        source_confine(source, bookmark->offset, source->end);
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
    bookmark->descriptor = source->offset ? fcntl(source->descriptor, F_DUPFD_CLOEXEC, 3) : -1;
    bookmark->identity = identity_of(load, source, keep);
    bookmark->text_bytes = builder_text_bytes(&load->builder);
    if (bookmark->failed || bookmark->descriptor < 0) clear(bookmark);
}

void load_review_bookmark(struct load *load) {
    struct bookmark *bookmark = load->options->bookmark;
    if (!bookmark || !bookmark->offset) return;
    bool own = bookmark->builder.trace->about.names == load->builder.trace->about.names;
    bookmark->waste_bytes += builder_text_bytes(&load->builder) - bookmark->text_bytes;
    if (!own || bookmark->waste_bytes > FREE_WASTE_BYTES + bookmark->offset / 4) clear(bookmark);
}
