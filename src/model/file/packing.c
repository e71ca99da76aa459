#include "model/file/packing.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/file/sections.h"

static bool close_file(struct packing *packing, int descriptor, bool complete, struct error *error) {
    if (!packing->share) return output_close(&packing->output, complete, error);
    if (descriptor >= 0) close(descriptor);
    return complete;
}

bool packing_begin(struct packing *packing, const char *path, const struct share *share, struct error *error) {
    *packing = (struct packing){.path = path, .share = share};
    struct stat status;
    if (!IS_LITTLE_ENDIAN) return FAIL(error, LITTLE_ENDIAN_ONLY);
    if (!strcmp(path, "-") || (!stat(path, &status) && !S_ISREG(status.st_mode)))
        return FAIL(error, "cannot write %s: a packed trace must be a plain file",
                    strcmp(path, "-") ? path : "standard output");
    if (!share && !output_open(&packing->output, path, error)) return false;
    int descriptor = share ? output_scratch(path) : fileno(packing->output.file);
    if (descriptor >= 0 && (packing->spill = malloc(sizeof *packing->spill)) &&
        spill_open(packing->spill, descriptor, sizeof(struct header))) {
        packing->spill->scratch = share;
        return true;
    }
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    free(packing->spill);
    packing->spill = NULL;
    return close_file(packing, descriptor, false, error);
}

bool packing_check(const struct packing *packing, struct error *error) {
    return !packing->spill->problem ||
           file_failure(&(struct lanes_file){.spill = packing->spill}, packing->path, error);
}

static size_t size_of(const struct spill *spill, const struct block *block) {
    struct block head;
    return spill_holds(spill, block) && spill_peek(spill, block, &head, sizeof head) ? head.size : block->size;
}

/* Lanes that had to be sorted have left their first blocks behind. The rows' counts tell how many are in use,
 * and reading the sizes of a few gives their mean. */
static bool is_wasteful(const struct spill *spill, const struct trace *trace) {
    enum { STRIDE = 64, TOLERATED_PARTS = 16 };
    double used = 0;
    vec_each (lane, &trace->storage->lanes)
        vec_each (row, &lane->rows)
            for (size_t i = 0; i < (*row)->block_count; i += STRIDE)
                used += (double)size_of(spill, row_block(*row, i)) *
                        (double)min_size(STRIDE, (*row)->block_count - i);
    return (double)spill->size > used + used / TOLERATED_PARTS + 4096;
}

static bool start_afresh(struct packing *packing, struct error *error) {
    struct spill *first_try = packing->spill;
    output_close(&packing->output, false, error);
    bool begun = packing_begin(packing, packing->path, NULL, error);
    packing->first_try = first_try;
    return begun;
}

static bool write_alone(struct lanes_file *file, const char *path, struct error *error) {
    if (!sections_write(file)) return file_failure(file, path, error);
    size_t size = file->sections.count * sizeof *file->sections.at;
    struct header header =
        header_of(file_add(file, file->sections.at, size), size, part_checksum(file->sections.at, size));
    return (spill_write(file->spill, &header, sizeof header, 0) && !file->spill->problem) ||
           file_failure(file, path, error);
}

static bool keeps_all(void *context, const struct block *block, struct mask *mask) {
    (void)context, (void)block, (void)mask;
    return true;
}

/* The rows of a file that is packed again lose their damaged blocks, and get an index of what is left. */
static bool leave_out_damage(struct trace *trace) {
    vec_each (lane, &trace->storage->lanes) {
        size_t kept = 0;
        bool enough = true;
        vec_each (row, &lane->rows) {
            struct row *sound = row_filter(*row, NULL, INT64_MAX, keeps_all, NULL);
            if (!(enough &= sound != NULL) || sound->count != (*row)->count) lane->digest = NULL;
            row_release(*row);
            if (sound && sound->count)
                lane->rows.at[kept++] = sound;
            else
                row_release(sound);
        }
        lane->rows.count = kept;
        if (!enough) return false;
    }
    return trace_settle(trace);
}

bool packing_write(struct packing *packing, struct recording recording, struct error *error) {
    const struct share *share = packing->share;
    struct trace *trace = recording.trace, *whole = share ? share->merged : trace;
    if (trace && trace->about.names->mapping && !leave_out_damage(trace)) return OUT_OF_MEMORY(error);
    bool afresh = !share && trace && is_wasteful(packing->spill, trace);
    if (share || afresh) spill_trim(packing->spill);
    if (afresh && !start_afresh(packing, error)) return false;
    struct lanes_file file = {.trace = trace,
                              .whole = whole,
                              .about = whole   ? &whole->about
                                       : share ? NULL
                                               : &recording.profile->about,
                              .profile = recording.profile,
                              .spill = share ? NULL : packing->spill,
                              .unpacked = allocate(1, sizeof(struct unpacked)),
                              .share = share};
    if (!file.unpacked) return OUT_OF_MEMORY(error);
    bool written = (sections_prepare(&file) || OUT_OF_MEMORY(error)) &&
                   (share ? write_jointly : write_alone)(&file, packing->path, error);
    unpacked_free(file.unpacked);
    codec_free(&file.codec);
    vec_free(&file.sections);
    vec_free(&file.args_moves);
    return written;
}

bool packing_end(struct packing *packing, bool complete, struct error *error) {
    int descriptor = packing->spill ? packing->spill->descriptor : -1;
    struct spill *spills[] = {packing->spill, packing->first_try};
    for (size_t i = 0; i < COUNT_OF(spills); i++) {
        if (spills[i]) spill_close(spills[i]);
        free(spills[i]);
    }
    return descriptor >= 0 && close_file(packing, descriptor, complete, error);
}
