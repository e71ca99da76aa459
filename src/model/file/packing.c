#include "model/file/packing.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/file/parts.h"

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
           filing_failure(&(struct filing){.spill = packing->spill}, packing->path, error);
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

static bool write_alone(struct filing *filing, struct recording recording, const char *path,
                        struct error *error) {
    struct codec *codec = &filing->codec;
    code_directory(filing, recording_about(recording), &recording.profile);
    const uint8_t *place =
        codec_failed(codec) ? NULL : spill_add(filing->spill, codec->written.at, codec->written.count);
    if (!place) return filing_failure(filing, path, error);
    struct header header = header_of((uint64_t)(place - filing->spill->base), codec->written.count,
                                     part_checksum(codec->written.at, codec->written.count));
    return (spill_write(filing->spill, &header, sizeof header, 0) && !filing->spill->problem) ||
           filing_failure(filing, path, error);
}

bool packing_write(struct packing *packing, struct recording recording, struct error *error) {
    const struct share *share = packing->share;
    bool afresh = !share && recording.trace && is_wasteful(packing->spill, recording.trace);
    if (share || afresh) spill_trim(packing->spill);
    if (afresh && !start_afresh(packing, error)) return false;
    struct filing filing = {.codec.in_pieces = share,
                            .trace = recording.trace,
                            .whole = share ? share->whole : recording.trace,
                            .spill = share ? NULL : packing->spill,
                            .unpacked = allocate(1, sizeof(struct unpacked)),
                            .share = share};
    if (!filing.unpacked) return OUT_OF_MEMORY(error);
    bool written = share ? write_jointly(&filing, packing->path, error)
                         : write_alone(&filing, recording, packing->path, error);
    unpacked_free(filing.unpacked);
    codec_free(&filing.codec);
    vec_free(&filing.args_moves);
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
