#include "read/perf/header.h"

#include "base/bytes.h"

enum {
    STREAM_HEADER_BYTES = 16,
    SECTION_BYTES = 16,
    MOST_HEADER_BYTES = 64 << 20,
    FEATURE_TRACING = 1 << 1,
    FEATURE_BUILD_IDS = 1 << 2
};

struct file_section {
    uint64_t offset, size;
};

struct file_header {
    char magic[8];
    uint64_t size, attribute_bytes;
    struct file_section attributes, data, unused;
    uint64_t features[4];
};

static struct slice slice_in(struct slice all, struct file_section section) {
    return section.offset <= all.size && section.size <= all.size - section.offset
               ? (struct slice){all.at + section.offset, section.size}
               : (struct slice){0};
}

bool perf_header_add_event(struct perf_header *header, struct slice attributes, struct slice ids) {
    if (!vec_extend(&header->events, header->events.count + 1)) return false;
    memcpy(&vec_last(&header->events), attributes.at, min_size(attributes.size, sizeof *header->events.at));
    for (; ids.size >= sizeof(uint64_t); ids = slice_from(ids, sizeof(uint64_t))) {
        uint32_t *event = dict_value(&header->ids, &header->event_of_id, ids.at, sizeof(uint64_t));
        if (!event) return false;
        *event = (uint32_t)header->events.count - 1;
    }
    return true;
}

/* All events have their id at one place in a record. */
const struct perf_event_attr *perf_header_event_of(const struct perf_header *header, struct slice record) {
    if (header->events.count < 2) return header->events.at;
    uint64_t id = perf_record_id(header->events.at, record);
    uint32_t known = dict_find(&header->ids, &id, sizeof id);
    return &header->events.at[known == NO_ID ? 0 : header->event_of_id.at[known]];
}

/* They follow the records, and so can be had first only from a plain file. */
static void read_build_ids(const struct file_header *file, const struct source *source,
                           struct stack_table *stacks) {
    enum { ID_OFFSET = 12, ID_BYTES = 20, PATH_OFFSET = 36, STATES_SIZE = 1 << 15 };
    struct file_section section;
    uint64_t place =
        file->data.offset + file->data.size + (file->features[0] & FEATURE_TRACING ? SECTION_BYTES : 0);
    if (!(file->features[0] & FEATURE_BUILD_IDS) || !source_plain_bytes_left(source) ||
        place > (uint64_t)source->file_size ||
        source_read_at(source, (char *)&section, sizeof section, (int64_t)place) < sizeof section ||
        section.size > MOST_HEADER_BYTES || section.offset > (uint64_t)source->file_size)
        return;
    char *bytes = malloc(section.size + 1);
    struct slice rest = {bytes,
                         bytes ? source_read_at(source, bytes, section.size, (int64_t)section.offset) : 0};
    stacks->failed |= !bytes;
    for (struct perf_event_header entry; rest.size > PATH_OFFSET; rest = slice_from(rest, entry.size)) {
        memcpy(&entry, rest.at, sizeof entry);
        if (entry.size <= PATH_OFFSET || entry.size > rest.size || rest.at[entry.size - 1]) break;
        size_t size =
            entry.misc & STATES_SIZE ? min_size((uint8_t)rest.at[ID_OFFSET + ID_BYTES], ID_BYTES) : ID_BYTES;
        if ((entry.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
            stack_table_expect(stacks, rest.at + PATH_OFFSET, (struct slice){rest.at + ID_OFFSET, size});
    }
    free(bytes);
}

bool perf_header_read(struct perf_header *header, struct load *load, struct source *source,
                      struct stack_table *stacks) {
    struct file_header file = {0};
    struct slice start;
    start.at = source_peek(source, sizeof file, &start.size);
    memcpy(&file, start.at, min_size(start.size, sizeof file));
    header->data_end = INT64_MAX;
    if (memcmp(file.magic, PERF_MAGIC, sizeof file.magic))
        return FAIL(&load->error, "%s: byte 0: wrong magic number for perf.data", source->name);
    if ((header->is_stream = file.size == STREAM_HEADER_BYTES)) return source_skip(source, STREAM_HEADER_BYTES);
    if (file.data.offset <= MOST_HEADER_BYTES) start.at = source_peek(source, file.data.offset, &start.size);
    struct slice events =
        slice_in((struct slice){start.at, min_size(start.size, file.data.offset)}, file.attributes);
    if (start.size < file.data.offset || file.attribute_bytes <= SECTION_BYTES ||
        events.size < file.attribute_bytes)
        return FAIL(&load->error, "%s: byte 0: the header of perf.data is cut or damaged", source->name);
    /* The lists of ids do not overlap in a sound file. */
    for (size_t room = start.size; events.size >= file.attribute_bytes;
         events = slice_from(events, file.attribute_bytes)) {
        struct file_section section;
        memcpy(&section, events.at + file.attribute_bytes - SECTION_BYTES, sizeof section);
        struct slice ids = section.size <= room ? slice_in(start, section) : (struct slice){0};
        room -= ids.size;
        if (!perf_header_add_event(header, (struct slice){events.at, file.attribute_bytes - SECTION_BYTES},
                                   ids))
            return OUT_OF_MEMORY(&load->error);
    }
    if (file.data.size && file.data.size < INT64_MAX / 2)
        header->data_end = (int64_t)(file.data.offset + file.data.size);
    if (file.data.size) read_build_ids(&file, source, stacks);
    return source_skip(source, file.data.offset);
}

void perf_header_free(struct perf_header *header) {
    vec_free(&header->events);
    dict_free(&header->ids);
    vec_free(&header->event_of_id);
}
