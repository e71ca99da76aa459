/* tables.c - the sections of edges, marks, samples, states and counters. Each lists where the blocks of its
 * tables lie, and opening a file reads none of those. */
#include <math.h>

#include "model/facts/edge_records.h"
#include "model/file/sections.h"

/* Gives the ids in a share's record their numbers in the whole. */
typedef void renumber_record(const struct lanes_file *file, int64_t *record);

static void renumber_edge(const struct lanes_file *file, int64_t *record) {
    const struct share *share = file->share;
    struct edge edge = edge_of_record(record);
    edge.from.lane = share_number(&share->lanes, edge.from.lane);
    edge.to.lane = share_number(&share->lanes, edge.to.lane);
    if (edge.type == EDGE_MESSAGE) edge.name = share->names.at[edge.name];
    if (edge.type == EDGE_UNANSWERED) edge.peer = share_number(&share->groups, (uint32_t)edge.peer);
    edge_to_record(&edge, record);
}

static void renumber_work_end(const struct lanes_file *file, int64_t *record) {
    record[END_EDGE] += (int64_t)file->first_edges[WORK_EDGES];
}

static void renumber_mark(const struct lanes_file *file, int64_t *record) {
    record[MARK_NAME] = file->share->names.at[record[MARK_NAME]];
}

static void renumber_frame(const struct lanes_file *file, int64_t *record) {
    record[FRAME_KIND] = file->share->kinds.at[record[FRAME_KIND]];
}

static void renumber_sample(const struct lanes_file *file, int64_t *record) {
    record[SAMPLE_STACK] += (int64_t)file->first_frame;
}

/* A block that is lost stays so, as a head without columns: what refers to later records keeps its numbers. */
static void copy_block(const struct lanes_file *file, const struct table *table, size_t number,
                       renumber_record *renumber, struct block *copy) {
    const struct block *block = table_check_block(table, number);
    if (!block) {
        *copy = (struct block){.size = sizeof *copy};
    } else if (!file->share || !renumber) {
        atomic_init(&((struct block *)memcpy(copy, block, block->size))->references, 0);
    } else {
        int64_t records[BLOCK_INTERVALS * MAX_FIELDS];
        for (size_t i = 0; i < block->count; i++) {
            block_record(block, i, records + i * table->fields);
            renumber(file, records + i * table->fields);
        }
        block_write(copy, records, block->count, table->fields, NULL);
    }
    if (file->spill) copy->checksum = block_checksum(copy);
}

/* Blocks are added in runs. A run is its count and offset, and then each block's size, count and first key. */
static void write_table(struct lanes_file *file, const struct table *table, renumber_record *renumber) {
    enum { RUN_BLOCKS = 64 };
    struct codec *codec = &file->codec;
    code_count(codec, (table->blocks.count + RUN_BLOCKS - 1) / RUN_BLOCKS, SIZE_MAX);
    uint8_t *run =
        table->blocks.count ? malloc(min_size(RUN_BLOCKS, table->blocks.count) * MOST_BLOCK_BYTES) : NULL;
    codec->short_of_memory |= table->blocks.count && !run;
    for (size_t first = 0; run && first < table->blocks.count; first += RUN_BLOCKS) {
        size_t end = min_size(first + RUN_BLOCKS, table->blocks.count), size = 0;
        for (size_t number = first; number < end; number++, size += ((struct block *)(run + size))->size)
            copy_block(file, table, number, renumber, (struct block *)(run + size));
        code_count(codec, end - first, RUN_BLOCKS);
        code_place(file, file_add(file, run, size), INT64_MAX);
        size = 0;
        for (size_t number = first; number < end; number++) {
            const struct block *block = (const struct block *)(run + size);
            code_number(codec, block->size, 0, MOST_BLOCK_BYTES);
            code_number(codec, (int64_t)table_block_count(table, number), 1, BLOCK_INTERVALS);
            code_number(codec, block->count ? block_field(block, 0, 0) : table->blocks.at[number].first_key,
                        INT64_MIN, INT64_MAX);
            size += block->size;
        }
    }
    free(run);
}

/* Adds to what the table has from other shares. */
static void read_table(struct lanes_file *file, struct table *table, size_t fields) {
    struct codec *codec = &file->codec;
    const struct mapping *mapping = table->mapping = file->mapping;
    table->fields = fields;
    for (size_t runs = code_count(codec, 0, SIZE_MAX); runs && !codec_failed(codec); runs--) {
        size_t blocks = code_count(codec, 0, SIZE_MAX), offset = code_place(file, 0, (int64_t)mapping->size);
        for (; blocks && !codec_failed(codec); blocks--) {
            int64_t size = code_number(codec, 0, sizeof(struct block), (int64_t)(mapping->size - offset)),
                    count = code_number(codec, 0, 1, BLOCK_INTERVALS),
                    key = code_number(codec, 0, INT64_MIN, INT64_MAX);
            codec->damaged |= offset % 4 || table->count > NO_ID - BLOCK_INTERVALS;
            codec->short_of_memory |=
                !codec->damaged &&
                !table_add_mapped(table, (const struct block *)(mapping->base + offset), (size_t)count, key);
            offset += (size_t)size;
        }
    }
}

static void code_table(struct lanes_file *file, struct table *table, size_t fields, renumber_record *renumber) {
    if (file->codec.reading)
        read_table(file, table, fields);
    else
        write_table(file, table, renumber);
}

/* Only those of the lanes that have any. */
static void code_lane_tables(struct lanes_file *file, table_vec *tables, size_t fields,
                             renumber_record *renumber) {
    struct codec *codec = &file->codec;
    size_t count = 0;
    vec_each (table, tables)
        count += table->count > 0;
    count = code_count(codec, count, file->trace->lanes.count);
    for (uint32_t lane = 0; count && !codec_failed(codec); count--, lane++) {
        while (!codec->reading && !tables->at[lane].count)
            lane++;
        uint32_t read = code_lane_id(file, lane);
        if (codec->reading) codec->short_of_memory |= !vec_extend(tables, (size_t)(lane = read) + 1);
        if (!codec_failed(codec)) code_table(file, &tables->at[lane], fields, renumber);
    }
}

static struct facts *facts_in(const struct lanes_file *file) {
    return file->trace->storage->facts;
}

/* An operation has at least one edge, which bounds what its number can make a reader allocate. */
void code_edges(struct lanes_file *file) {
    struct facts *facts = facts_in(file);
    uint32_t collectives =
        (uint32_t)code_number(&file->codec, facts->collective_count, 0,
                              file->codec.reading ? min64((int64_t)file->mapping->size * 8, NO_ID) : NO_ID);
    if (collectives > facts->collective_count) facts->collective_count = collectives;
    for (size_t partition = 0; partition < EDGE_PARTITIONS; partition++) {
        code_table(file, &facts->edges[partition], EDGE_FIELDS, renumber_edge);
        file->codec.damaged |=
            file->codec.reading && facts->edges[partition].count && !file->trace->lanes.count;
    }
}

static void code_index(struct lanes_file *file, enum edge_partition partition, renumber_record *renumber) {
    struct facts *facts = facts_in(file);
    struct edge_index none = {0}, *index = facts->indices[partition];
    if (file->codec.reading && !index) {
        facts->indices[partition] = index = allocate(1, sizeof *index);
        file->codec.short_of_memory |= !index;
    }
    if (!index) index = &none;
    bool has_anchors = code_number(&file->codec, index->has_anchors, 0, 1);
    index->has_anchors |= has_anchors;
    for (size_t order = 0; order < END_ORDERS && !codec_failed(&file->codec); order++)
        code_lane_tables(file, &index->by_lane[order], END_FIELDS, renumber);
}

void code_work_index(struct lanes_file *file) {
    code_index(file, WORK_EDGES, renumber_work_end);
    code_lane_tables(file, &facts_in(file)->by_lane[LANE_STALLS], STALL_FIELDS, NULL);
}

void code_message_index(struct lanes_file *file) {
    code_index(file, MESSAGE_EDGES, NULL);
}

void code_marks(struct lanes_file *file) {
    code_lane_tables(file, &facts_in(file)->by_lane[LANE_MARKS], MARK_FIELDS, renumber_mark);
}

void code_samples(struct lanes_file *file) {
    code_table(file, &facts_in(file)->stacks, FRAME_FIELDS, renumber_frame);
    code_lane_tables(file, &facts_in(file)->by_lane[LANE_SAMPLES], SAMPLE_FIELDS, renumber_sample);
}

void code_states(struct lanes_file *file) {
    code_lane_tables(file, &facts_in(file)->by_lane[LANE_STATES], STATE_FIELDS, NULL);
}

static void code_counter(struct lanes_file *file, struct stored_counter *stored) {
    struct codec *codec = &file->codec;
    struct counter *counter = &stored->counter;
    code_text(codec, &counter->name);
    if (file->share)
        code_number(codec, file->share->groups.at[counter->group], 0, NO_ID);
    else
        CODE_ID(codec, counter->group, file->trace->groups.count);
    CODE_FLAG(codec, counter->bytes);
    code_real(codec, &counter->low);
    code_real(codec, &counter->high);
    codec->damaged |= !isfinite(counter->low) || !isfinite(counter->high) || counter->low > counter->high;
    code_table(file, &stored->values, COUNTER_FIELDS, NULL);
    code_table(file, &stored->peaks, 1, NULL);
    counter->value_count = stored->values.count;
}

void code_counters(struct lanes_file *file) {
    struct codec *codec = &file->codec;
    struct facts *facts = facts_in(file);
    size_t first = codec->reading ? facts->counters.count : 0,
           count = code_count(codec, facts->counters.count, NO_ID - first);
    codec->short_of_memory |= !vec_extend(&facts->counters, first + count);
    for (size_t id = first; id < first + count && !codec_failed(codec); id++)
        code_counter(file, &facts->counters.at[id]);
}
