/* joint.c - a crew writes one file. Each member copies its blocks and args to a stretch of its own, and then
 * puts its pieces of the directory between the others'. The first gives the file its name once all have done
 * so. */
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "base/output.h"
#include "model/file/parts.h"
#include "store/texts.h"

/* What all members learn of a piece of the directory. */
struct listed_piece {
    struct codec_piece piece;
    size_t size;
    uint32_t checksum, member;
};

struct joint {
    struct filing *filing;
    struct crew *crew;
    const char *path;
    struct error *error;
    uint64_t first_offset, directory_offset; /* of its own parts; and after all members' */
};

static bool renumber_args(const struct joint *joint) {
    struct filing *filing = joint->filing;
    struct texts *texts = filing->trace->about.names->members;
    uint64_t before = 0, pages = 0;
    if (!texts_renumber_shapes(texts, filing->share->shapes.at, &filing->args_moves) && !texts_full(texts))
        return OUT_OF_MEMORY(joint->error);
    if (!crew_add_up(joint->crew, texts->page_count + texts_full(texts), &before, &pages)) return false;
    vec_each (move, &filing->args_moves)
        move->value += before * TEXT_PAGE_BYTES;
    return pages <= TEXT_PAGES ||
           FAIL(
               joint->error,
               "the args need more than the limit of 4 GiB, as packed, with each process's rounded up to 1 MiB");
}

static struct listed_piece *list_pieces(const struct joint *joint, size_t *count) {
    struct codec *codec = &joint->filing->codec;
    VEC(struct listed_piece) own = {0};
    codec_begin_section(codec); /* which ends the last piece */
    for (size_t i = 0; i + 1 < codec->pieces.count; i++) {
        struct listed_piece listed = {codec->pieces.at[i],
                                      codec->pieces.at[i + 1].start - codec->pieces.at[i].start, 0,
                                      joint->crew->member};
        if (listed.size) listed.checksum = part_checksum(codec->written.at + listed.piece.start, listed.size);
        codec->short_of_memory |= (listed.size || listed.piece.timed) && !vec_push(&own, listed);
    }
    struct listed_piece *all =
        codec_failed(codec)
            ? NULL
            : crew_send_to_all(joint->crew, (struct slice){(const char *)own.at, own.count * sizeof *own.at},
                               count);
    vec_free(&own);
    *count /= sizeof *all;
    return all;
}

static int compare_pieces(const void *a, const void *b) {
    const struct codec_piece *first = a, *second = b;
    int order = compare64(first->key, second->key);
    if (!order) order = compare64((int64_t)first->start, (int64_t)second->start);
    return order ? order : compare64(first->timed, second->timed);
}

/* Every member goes through all pieces, and writes its own. */
static bool write_directory(const struct joint *joint) {
    struct filing *filing = joint->filing;
    size_t count = 0;
    struct listed_piece *all = list_pieces(joint, &count);
    if (!all) return false;
    qsort(all, count, sizeof *all, compare_pieces);
    struct codec time = {0};
    uint64_t offset = joint->directory_offset;
    uLong checksum = 0;
    for (struct listed_piece *listed = all; listed < all + count; listed++) {
        time.written.count = 0;
        if (listed->piece.timed) {
            code_time(&time, &listed->piece.first_ns);
            time.last_ns = listed->piece.last_ns;
            if (time.written.count) checksum = crc32_z(checksum, time.written.at, time.written.count);
        }
        checksum = crc32_combine(checksum, listed->checksum, (z_off_t)listed->size);
        if (listed->member == joint->crew->member &&
            spill_write(filing->spill, time.written.at, time.written.count, offset))
            spill_write(filing->spill, filing->codec.written.at + listed->piece.start, listed->size,
                        offset + time.written.count);
        offset += time.written.count + listed->size;
    }
    struct header header =
        header_of(joint->directory_offset, offset - joint->directory_offset, (uint32_t)checksum);
    if (filing->whole) spill_write(filing->spill, &header, sizeof header, 0);
    codec_free(&time);
    free(all);
    return !codec_failed(&time) && !filing->spill->problem;
}

static bool write_own(const struct joint *joint, int descriptor) {
    struct filing *filing = joint->filing;
    struct spill spill;
    if (descriptor < 0 || !spill_open(&spill, descriptor, joint->first_offset))
        return FAIL(joint->error, "cannot write %s: %s%s", joint->path, strerror(errno),
                    errno == ENOENT ? "; all processes must see its folder" : "");
    filing->spill = &spill;
    code_directory(filing, filing->whole ? &filing->whole->about : NULL, &(struct profile *){NULL});
    bool written = (!codec_failed(&filing->codec) && write_directory(joint)) ||
                   filing_failure(filing, joint->path, joint->error);
    spill_close(&spill);
    filing->spill = NULL;
    return written;
}

/* A network file system may report a failed write only when the file is closed. */
static bool write_as_guest(const struct joint *joint, const char *name) {
    int descriptor = output_enter(name);
    bool written = write_own(joint, descriptor);
    if (descriptor >= 0 && close(descriptor) && written)
        written = FAIL(joint->error, "cannot write %s: %s", joint->path, strerror(errno));
    written = crew_agree(joint->crew, written);
    written = crew_agree(joint->crew, written); /* the first member has now given the file its name */
    output_leave();
    return written;
}

bool write_jointly(struct filing *filing, const char *path, struct error *error) {
    struct joint joint = {filing, filing->share->crew, path, error, 0, sizeof(struct header)};
    error_set(error, "out of memory"); /* the only fault of its own for which a crew's call fails */
    if (!renumber_args(&joint) ||
        !crew_add_up(joint.crew, parts_room(filing), &joint.first_offset, &joint.directory_offset))
        return false;
    struct output output;
    const char *own_name = filing->whole ? output_open_for_several(&output, path, error) : "";
    size_t size;
    char *name =
        own_name ? crew_send_to_all(joint.crew, (struct slice){own_name, strlen(own_name) + 1}, &size) : NULL;
    bool written = name && (filing->whole ? crew_agree(joint.crew, write_own(&joint, fileno(output.file)))
                                          : write_as_guest(&joint, name));
    free(name);
    return filing->whole && own_name ? crew_agree(joint.crew, output_close(&output, written, error)) : written;
}
