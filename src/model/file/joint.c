/* joint.c - the loaders write one file. Each loader counts the bytes of its sections, and writes them to a
 * stretch of its own. The first then adds the directory, and gives the file its name. */
#include <errno.h>
#include <unistd.h>

#include "base/output.h"
#include "model/file/sections.h"
#include "store/texts.h"

struct joint {
    struct lanes_file *file;
    struct communicator *communicator;
    const char *path;
    struct error *error;
    uint64_t first_offset, directory_offset; /* of its own parts; and after all loaders' */
};

static bool renumber_args(const struct joint *joint) {
    struct lanes_file *file = joint->file;
    struct texts *texts = file->trace->about.names->members;
    uint64_t before = 0, pages = 0;
    if (!texts_renumber_shapes(texts, file->share->shapes.at, &file->args_moves) && !texts_full(texts))
        return OUT_OF_MEMORY(joint->error);
    if (!communicator_add_up(joint->communicator, texts->page_count + texts_full(texts), &before, &pages))
        return false;
    vec_each (move, &file->args_moves)
        move->distance += (int64_t)before * TEXT_PAGE_BYTES;
    return pages <= TEXT_PAGES ||
           FAIL(
               joint->error,
               "the args need more than the limit of 4 GiB, as packed, with each process's rounded up to 1 MiB");
}

static bool number_facts(const struct joint *joint) {
    struct lanes_file *file = joint->file;
    const struct facts *facts = facts_of(file->trace);
    uint64_t all = 0;
    bool going = communicator_add_up(joint->communicator, facts->stacks.count, &file->first_frame, &all);
    for (size_t i = 0; going && i < EDGE_PARTITIONS; i++) {
        all = 0;
        going = communicator_add_up(joint->communicator, facts->edges[i].count, &file->first_edges[i], &all) &&
                (all < NO_ID - BLOCK_INTERVALS ||
                 FAIL(joint->error, "the trace has more than 4,000 million edges of one sort, the limit"));
    }
    return going;
}

static bool write_directory(const struct joint *joint) {
    struct lanes_file *file = joint->file;
    size_t size;
    void *all = communicator_send_to_first(
        joint->communicator,
        (struct slice){(const char *)file->sections.at, file->sections.count * sizeof *file->sections.at},
        &size);
    if (all && file->whole) {
        struct header header = header_of(joint->directory_offset, size, part_checksum(all, size));
        if (spill_write(file->spill, all, size, joint->directory_offset))
            spill_write(file->spill, &header, sizeof header, 0);
    }
    free(all);
    return all && !file->spill->problem;
}

static bool write_own(const struct joint *joint, int descriptor) {
    struct lanes_file *file = joint->file;
    struct spill spill;
    if (descriptor < 0 || !spill_open(&spill, descriptor, joint->first_offset))
        return FAIL(joint->error, "cannot write %s: %s%s", joint->path, strerror(errno),
                    errno == ENOENT ? "; all processes must see its folder" : "");
    file->spill = &spill;
    bool written =
        (sections_write(file) && write_directory(joint)) || file_failure(file, joint->path, joint->error);
    spill_close(&spill);
    file->spill = NULL;
    return written;
}

/* A network file system may report a failed write only when the file is closed. */
static bool write_as_guest(const struct joint *joint, const char *name) {
    int descriptor = output_enter(name);
    bool written = write_own(joint, descriptor);
    if (descriptor >= 0 && close(descriptor) && written)
        written = FAIL(joint->error, "cannot write %s: %s", joint->path, strerror(errno));
    written = communicator_agree(joint->communicator, written);
    written =
        communicator_agree(joint->communicator, written); /* the first loader has now given the file its name */
    output_leave();
    return written;
}

bool write_jointly(struct lanes_file *file, const char *path, struct error *error) {
    struct joint joint = {file, file->share->communicator, path, error, 0, sizeof(struct header)};
    error_set(error, "out of memory"); /* the only fault of its own for which a communicator's call fails */
    if (!renumber_args(&joint) || !number_facts(&joint) ||
        !(sections_write(file) || file_failure(file, path, error)) ||
        !communicator_add_up(joint.communicator, file->counted_bytes, &joint.first_offset,
                             &joint.directory_offset))
        return false;
    struct output output;
    const char *own_name = file->whole ? output_open_for_several(&output, path, error) : "";
    size_t size;
    char *name = own_name ? communicator_send_to_all(joint.communicator,
                                                     (struct slice){own_name, strlen(own_name) + 1}, &size)
                          : NULL;
    bool written =
        name && (file->whole ? communicator_agree(joint.communicator, write_own(&joint, fileno(output.file)))
                             : write_as_guest(&joint, name));
    free(name);
    return file->whole && own_name
               ? communicator_agree(joint.communicator, output_close(&output, written, error))
               : written;
}
