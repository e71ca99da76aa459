#include "read/checkpoint.h"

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

struct checkpoint {
    int64_t offset; /* 0 if it marks nothing */
    int descriptor; /* of the file, if it marks something */
    struct checksums checksums;
    struct identity identity;
    struct builder builder;
    VEC(struct kept) kept;
    size_t restored;
    bool restoring, failed;
    /* Names and args are never taken back, so what each load adds after the checkpoint stays as waste. */
    int64_t text_bytes, waste_bytes;
};

struct checkpoint *checkpoint_create(void) {
    return allocate(1, sizeof(struct checkpoint));
}

static void free_kept(struct kept *kept) {
    free(kept->items);
    if (kept->dict) dict_free(kept->dict);
    free(kept->dict);
    record_list_free(&kept->records);
}

static void clear(struct checkpoint *checkpoint) {
    vec_each (kept, &checkpoint->kept)
        free_kept(kept);
    vec_free(&checkpoint->kept);
    builder_free(&checkpoint->builder);
    if (checkpoint->offset) close(checkpoint->descriptor);
    *checkpoint =
        (struct checkpoint){.checksums = checkpoint->checksums, .waste_bytes = checkpoint->waste_bytes};
}

void checkpoint_free(struct checkpoint *checkpoint) {
    if (!checkpoint) return;
    clear(checkpoint);
    checksums_free(&checkpoint->checksums);
    free(checkpoint);
}

bool checkpoint_is_restoring(const struct checkpoint *checkpoint) {
    return checkpoint->restoring;
}

static void save(struct checkpoint *checkpoint, struct kept kept, bool ok) {
    if (ok && vec_push(&checkpoint->kept, kept)) return;
    free_kept(&kept);
    checkpoint->failed = true;
}

static struct kept take(struct checkpoint *checkpoint) {
    struct kept kept = checkpoint->kept.at[checkpoint->restored];
    checkpoint->kept.at[checkpoint->restored++] = (struct kept){NULL};
    return kept;
}

static void save_items(struct checkpoint *checkpoint, const void *items, size_t count, size_t size) {
    void *copy = count ? malloc(count * size) : NULL;
    save(checkpoint, (struct kept){copy ? memcpy(copy, items, count * size) : NULL, count}, copy || !count);
}

void checkpoint_keep_bytes(struct checkpoint *checkpoint, void *bytes, size_t size) {
    if (checkpoint->restoring)
        memcpy(bytes, checkpoint->kept.at[checkpoint->restored++].items, size);
    else
        save_items(checkpoint, bytes, 1, size);
}

void checkpoint_keep_items(struct checkpoint *checkpoint, void *address_of_items, size_t *count,
                           size_t *capacity, size_t size) {
    struct kept kept = {NULL};
    if (checkpoint->restoring) {
        kept = take(checkpoint);
        memcpy(address_of_items, (const void *)&kept.items, sizeof kept.items);
        *count = *capacity = kept.count;
    } else {
        memcpy((void *)&kept.items, address_of_items, sizeof kept.items);
        save_items(checkpoint, kept.items, *count, size);
    }
}

void checkpoint_keep_dict(struct checkpoint *checkpoint, struct dict *dict) {
    struct dict *copy = checkpoint->restoring ? take(checkpoint).dict : malloc(sizeof *copy);
    if (checkpoint->restoring) {
        *dict = *copy;
        free(copy);
    } else {
        save(checkpoint, (struct kept){.dict = copy}, copy && dict_copy(copy, dict));
    }
}

void checkpoint_keep_records(struct checkpoint *checkpoint, struct record_list *list) {
    if (checkpoint->restoring) {
        *list = take(checkpoint).records;
        return;
    }
    struct kept kept = {NULL};
    bool ok = record_list_copy(&kept.records, list);
    save(checkpoint, kept, ok);
}

void checkpoint_keep_errors(struct checkpoint *checkpoint, struct input_errors *errors) {
    KEEP(checkpoint, errors->count);
    KEEP(checkpoint, errors->last);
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

/* The rest of a large file is left to checkpoint_verify_more, so that new rows need not wait for it. */
static bool seems_only_grown(const struct load *load, const struct source *source, keep_state *keep,
                             struct checkpoint *checkpoint) {
    struct identity identity = identity_of(load, source, keep);
    struct checksums *checksums = &checkpoint->checksums;
    return checkpoint->offset && source->end >= checksums->file_size &&
           !memcmp(&identity, &checkpoint->identity, sizeof identity) &&
           checksums_verify_at(checksums, source->descriptor, 0) &&
           checksums_verify_at(checksums, source->descriptor, checkpoint->offset - 1) &&
           checksums_grow(checksums, source->end) && checksums_verify_more(checksums, source->descriptor);
}

static bool is_verified(const struct checkpoint *checkpoint) {
    return !checkpoint || !checkpoint->offset || !checkpoint->checksums.owed;
}

bool checkpoint_verify_more(struct checkpoint *checkpoint) {
    if (is_verified(checkpoint) || checksums_verify_more(&checkpoint->checksums, checkpoint->descriptor))
        return true;
    clear(checkpoint);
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
    struct checkpoint *checkpoint = load->options->checkpoint;
    if (!checkpoint) return false;
    load->circumstances += signature_so_far(load->builder.trace);
    source_peek(source, 1, &(size_t){0}); /* which tells whether it is compressed */
    bool possible = load->inputs.count == 1 && source_plain_bytes_left(source);
    if (possible) source->end = max64(source->file_size, source->file_bytes);
    bool resumes = possible && seems_only_grown(load, source, keep, checkpoint);
    possible = resumes || (possible && begin_checksums(&checkpoint->checksums, source));
    if (possible) source->checksums = &checkpoint->checksums;
    size_t stretch_bytes = load->options->piece_bytes ? min_size(load->options->piece_bytes, LAST_STRETCH_BYTES)
                                                      : LAST_STRETCH_BYTES;
    if (possible) load->checkpoint_from = max64(source->file_size - (int64_t)stretch_bytes, 1);
    if (resumes) {
        load->first_trace = trace_retain(load->builder.trace);
        builder_free(&load->builder);
        memcpy(&load->builder, &checkpoint->builder, sizeof load->builder);
        memset(&checkpoint->builder, 0, sizeof checkpoint->builder);
        source_confine(source, checkpoint->offset, source->end);
        checkpoint->restoring = true;
        keep(checkpoint, state);
    } else {
        checkpoint->waste_bytes = 0;
    }
    clear(checkpoint);
    return resumes;
}

void load_checkpoint(struct load *load, const struct source *source, keep_state *keep, void *state) {
    struct checkpoint *checkpoint = load->options->checkpoint;
    bool wanted = load->checkpoint_from;
    load->checkpoint_from = 0;
    if (!wanted || load->builder.stopped || source->stopped || *source->damage ||
        !builder_copy(&checkpoint->builder, &load->builder))
        return;
    keep(checkpoint, state);
    checkpoint->offset = source->offset;
    checkpoint->descriptor = source->offset ? fcntl(source->descriptor, F_DUPFD_CLOEXEC, 3) : -1;
    checkpoint->identity = identity_of(load, source, keep);
    checkpoint->text_bytes = builder_text_bytes(&load->builder);
    if (checkpoint->failed || checkpoint->descriptor < 0) clear(checkpoint);
}

void load_review_checkpoint(struct load *load) {
    struct checkpoint *checkpoint = load->options->checkpoint;
    if (!checkpoint || !checkpoint->offset) return;
    bool own = checkpoint->builder.trace->about.names == load->builder.trace->about.names;
    checkpoint->waste_bytes += builder_text_bytes(&load->builder) - checkpoint->text_bytes;
    if (!own || checkpoint->waste_bytes > FREE_WASTE_BYTES + checkpoint->offset / 4) clear(checkpoint);
}
