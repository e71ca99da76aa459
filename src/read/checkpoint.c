#include "read/checkpoint.h"

#include <fcntl.h>
#include <unistd.h>

#include "builder/snapshot.h"
#include "read/io/checksums.h"
#include "read/watch.h"

enum { FREE_WASTE_BYTES = 64 << 20 };

/* It has one of the three. */
struct kept {
    void *items;
    size_t count;
    struct dict *dict;
    struct record_list records;
};

struct followed_file {
    const char *path; /* among the builder's names */
    const struct format *format;
    uint64_t signature; /* from before it was read */
    int64_t resume_offset;
    struct checksums checksums;
};

/* The lists that a load has begun before it reads. They are those of the latest load, whatever the checkpoint
 * has. */
enum { LIST_FILES, LIST_WARNINGS, LIST_NOTES, LISTS };

struct checkpoint {
    VEC(struct followed_file) files; /* for each input of the latest load */
    size_t read_files;               /* the first so many, when it was taken; 0 if it has not been */
    size_t listed[LISTS];
    keep_state *reader;
    uint64_t circumstances;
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
    checkpoint->read_files = checkpoint->restored = 0;
    checkpoint->restoring = checkpoint->failed = false;
}

static void keep_files(struct checkpoint *checkpoint, size_t count) {
    while (checkpoint->files.count > count)
        checksums_free(&checkpoint->files.at[--checkpoint->files.count].checksums);
}

void checkpoint_free(struct checkpoint *checkpoint) {
    if (!checkpoint) return;
    clear(checkpoint);
    keep_files(checkpoint, 0);
    vec_free(&checkpoint->files);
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

/* Goes on comparing the file with what was read of it. `ends` adds its first and last bytes. */
static bool verify(struct followed_file *file, bool ends) {
    struct checksums *checksums = &file->checksums;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool same = descriptor >= 0 && lseek(descriptor, 0, SEEK_END) >= checksums->file_size &&
                (!ends || (checksums_verify_at(checksums, descriptor, 0) &&
                           checksums_verify_at(checksums, descriptor, file->resume_offset - 1))) &&
                checksums_verify_more(checksums, descriptor);
    if (descriptor >= 0) close(descriptor);
    return same;
}

bool checkpoint_verify_more(struct checkpoint *checkpoint) {
    size_t owing = 0;
    while (checkpoint && owing < checkpoint->read_files && !checkpoint->files.at[owing].checksums.owed)
        owing++;
    if (!checkpoint || owing == checkpoint->read_files || verify(&checkpoint->files.at[owing], false))
        return true;
    clear(checkpoint);
    return false;
}

/* The rest of a large file is left to checkpoint_verify_more, so that new rows need not wait for it. */
static bool seems_only_grown(struct followed_file *file) {
    uint64_t signature = watch_signature(&file->path, 1);
    if (signature == file->signature) return true;
    file->signature = signature;
    file->checksums.owed = file->checksums.chunks.count;
    return file->resume_offset > 0 && verify(file, true);
}

/* False, with the inputs as they were, if a file that was read is gone or has changed. */
static bool put_known_inputs_first(struct load *load, struct checkpoint *checkpoint) {
    __typeof__(load->inputs) sorted = {0};
    struct dict paths = {0};
    size_t found = 0;
    bool ok = vec_extend(&sorted, checkpoint->read_files);
    vec_each (file, &checkpoint->files)
        ok = ok && dict_add(&paths, file->path, strlen(file->path)) != NO_ID && seems_only_grown(file);
    vec_each (input, &load->inputs) {
        uint32_t id = dict_find(&paths, input->path, strlen(input->path));
        ok = ok && (id == NO_ID ? vec_push(&sorted, *input) : input->format == checkpoint->files.at[id].format);
        if (!ok || id == NO_ID) continue;
        sorted.at[id] = *input;
        sorted.at[id].resume_offset = checkpoint->files.at[id].resume_offset;
        found++;
    }
    if ((ok = ok && found == checkpoint->read_files))
        memcpy(load->inputs.at, sorted.at, sorted.count * sizeof *sorted.at);
    vec_free(&sorted);
    dict_free(&paths);
    return ok;
}

static text_vec *list_of(struct trace *trace, size_t list) {
    return (text_vec *[LISTS]){&trace->about.files, &trace->about.warnings, &trace->about.notes}[list];
}

/* Gives the restored builder what this load has found out so far. */
static void take_over(struct builder *builder, struct trace *fresh, const size_t *listed) {
    for (size_t list = 0; list < LISTS; list++) {
        text_vec *old = list_of(builder->trace, list), texts = {0};
        vec_each (text, list_of(fresh, list))
            builder_check(builder, vec_push(&texts, builder_path(builder, *text)));
        builder_check(builder, vec_append(&texts, old->at + listed[list], old->count - listed[list]));
        vec_free(old);
        *old = texts;
    }
    builder->trace->about.title = builder_text(builder, "%s", fresh->about.title);
    builder->trace->steps.count = 0;
    builder_check(builder, vec_append(&builder->trace->steps, fresh->steps.at, fresh->steps.count));
}

bool load_resume(struct load *load, keep_state *keep, void *state) {
    struct checkpoint *checkpoint = load->options->checkpoint;
    if (!checkpoint) return false;
    struct trace *fresh = trace_retain(load->builder.trace);
    uint64_t circumstances = load->circumstances * 31 + (uint64_t)fresh->step;
    load->lacks_inputs = fresh->about.incomplete;
    fresh->about.incomplete = false;
    keep_files(checkpoint, checkpoint->read_files);
    bool resumes = checkpoint->read_files && checkpoint->reader == keep &&
                   checkpoint->circumstances == circumstances && put_known_inputs_first(load, checkpoint);
    if (resumes) {
        builder_free(&load->builder);
        memcpy(&load->builder, &checkpoint->builder, sizeof load->builder);
        memset(&checkpoint->builder, 0, sizeof checkpoint->builder);
        take_over(&load->builder, fresh, checkpoint->listed);
        checkpoint->restoring = true;
        keep(checkpoint, state);
    } else {
        keep_files(checkpoint, 0);
        checkpoint->waste_bytes = 0;
    }
    clear(checkpoint);
    checkpoint->reader = keep;
    checkpoint->circumstances = circumstances;
    for (size_t list = 0; list < LISTS; list++)
        checkpoint->listed[list] = list_of(fresh, list)->count;
    size_t known = checkpoint->files.count;
    bool followed = builder_check(&load->builder, vec_extend(&checkpoint->files, load->inputs.count));
    for (size_t i = 0; i < load->inputs.count; i++) {
        struct input *input = &load->inputs.at[i];
        input->path = builder_path(&load->builder, input->path);
        if (followed && i >= known)
            checkpoint->files.at[i] =
                (struct followed_file){input->path, input->format, watch_signature(&input->path, 1)};
        if (followed) input->checksums = &checkpoint->files.at[i].checksums;
    }
    trace_release(fresh);
    return resumes;
}

void load_checkpoint(struct load *load, const struct source *source, keep_state *keep, void *state) {
    struct checkpoint *checkpoint = load->options->checkpoint;
    bool wanted = checkpoint && (!source || (load->checkpoint_from && !source->stopped && !*source->damage));
    load->checkpoint_from = 0;
    if (!wanted || load->builder.stopped || cancelled(load->observer->cancel)) return;
    clear(checkpoint);
    if (!builder_copy(&checkpoint->builder, &load->builder)) return;
    keep(checkpoint, state);
    for (size_t i = 0; i < load->inputs.count && load->inputs.at[i].resume_offset; i++)
        checkpoint->files.at[checkpoint->read_files++].resume_offset = load->inputs.at[i].resume_offset;
    if (source) vec_last(&checkpoint->files).resume_offset = source->offset;
    checkpoint->text_bytes = builder_text_bytes(&load->builder);
    if (checkpoint->failed || (source && !source->offset)) clear(checkpoint);
}

void load_review_checkpoint(struct load *load) {
    struct checkpoint *checkpoint = load->options->checkpoint;
    if (!checkpoint || !checkpoint->read_files) return;
    bool own = checkpoint->builder.trace->about.names == load->builder.trace->about.names;
    checkpoint->waste_bytes += builder_text_bytes(&load->builder) - checkpoint->text_bytes;
    if (!own || checkpoint->waste_bytes > FREE_WASTE_BYTES + checkpoint->text_bytes) clear(checkpoint);
}
