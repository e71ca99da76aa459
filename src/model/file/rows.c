/* rows.c - the sections of intervals: their blocks and index, their args, and each lane's totals and zones. */
#include "base/bounds.h"
#include "base/threads.h"
#include "model/file/sections.h"
#include "store/texts.h"

enum { WORTH_A_DIGEST = 4096, COPIED_BYTES = 1 << 20 };

/* A page that is damaged is written empty. */
void code_args(struct lanes_file *file) {
    struct codec *codec = &file->codec;
    struct texts *texts = file->trace->about.names->members;
    size_t count = code_count(codec, texts->page_count, TEXT_PAGES - (codec->reading ? texts->page_count : 0));
    if (codec->reading && !texts->pages) {
        texts->mapping = file->mapping;
        codec->short_of_memory |= !(texts->pages = allocate(TEXT_PAGES, sizeof *texts->pages));
    }
    for (uint32_t i = 0; i < count && !codec_failed(codec); i++) {
        struct text_page *page = &texts->pages[codec->reading ? texts->page_count++ : i];
        if (codec->reading)
            page->bytes = (uint8_t *)code_part(file, &page->part, NULL, SIZE_MAX);
        else
            code_part(file, &(struct mapped_part){0}, page->bytes,
                      !texts->mapping || part_is_sound(texts->mapping, &page->part) ? texts_page_size(texts, i)
                                                                                    : 0);
    }
}

struct renumbering {
    const struct lanes_file *file;
    size_t fields;
};

static void renumber_column(const void *context, size_t column, int64_t *values, size_t count) {
    const struct renumbering *renumbering = context;
    const args_move_vec *moves = &renumbering->file->args_moves;
    const uint32_t *kinds = renumbering->file->share->kinds.at;
    if (column == FIELD_KIND || column >= renumbering->fields) {
        for (size_t i = 0; i < count; i++)
            values[i] = kinds[values[i]];
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (values[i])
            values[i] +=
                moves->at[FIRST_WHERE(move, 0, moves->count, moves->at[move].from > values[i]) - 1].distance;
}

/* In a share, kinds and args get their numbers in the whole. No format that is shared has columns of names. */
static void copy_block(const struct lanes_file *file, const struct schema *schema, const struct block *block,
                       struct block *copy) {
    if (!file->share) {
        atomic_init(&((struct block *)memcpy(copy, block, block->size))->references, 0);
        return;
    }
    uint32_t columns = 1U << FIELD_KIND | 1U << (block->fields + NODE_KIND);
    for (size_t i = 0; i < schema->count; i++)
        columns |= (uint32_t)(schema->columns[i].type == COLUMN_MEMBERS) << (FIELD_EXTRA + i);
    block_translate(block,
                    (struct translation){columns, renumber_column, &(struct renumbering){file, block->fields}},
                    copy);
}

static bool is_in_file(const struct lanes_file *file, const struct block *block) {
    return file->spill && spill_holds(file->spill, block);
}

/* Blocks that are not yet in the file are copied there, a good many at a time. */
static void place_blocks(struct lanes_file *file, const struct schema *schema, const struct row *row,
                         uint8_t *offsets, uint8_t *buffer) {
    for (size_t first = 0, end = 0; first < row->block_count && !codec_failed(&file->codec); first = end) {
        size_t size = 0;
        if (is_in_file(file, row_block(row, first))) {
            store_le64(offsets + 8 * end++,
                       (uint64_t)((const uint8_t *)row_block(row, first) - file->spill->base));
            continue;
        }
        for (; end < row->block_count && size + MOST_BLOCK_BYTES <= COPIED_BYTES &&
               !is_in_file(file, row_block(row, end));
             end++) {
            struct block *copy = (struct block *)(buffer + size);
            copy_block(file, schema, row_block(row, end), copy);
            if (file->spill) copy->checksum = block_checksum(copy);
            store_le64(offsets + 8 * end, size);
            size += copy->size;
        }
        uint64_t offset = file_add(file, buffer, size);
        for (size_t i = first; i < end; i++)
            store_le64(offsets + 8 * i, load_le64(offsets + 8 * i) + offset);
    }
}

/* A share's nodes are on the heap and its own, and are not used after they have been written. */
static void write_level(struct lanes_file *file, const struct row *row, size_t level) {
    struct node *nodes = (struct node *)row_level(row, level);
    for (size_t i = 0; file->share && file->spill && i < row->levels[level].count; i++)
        nodes[i].kind = file->share->kinds.at[nodes[i].kind];
    code_part(file, &(struct mapped_part){0}, nodes, row->levels[level].count * sizeof *nodes);
}

static void write_row(struct lanes_file *file, const struct schema *schema, const struct row *row) {
    struct codec *codec = &file->codec;
    uint8_t *offsets = allocate(row->block_count, 8),
            *buffer = malloc(min_size(COPIED_BYTES, (row->block_count + 1) * MOST_BLOCK_BYTES));
    codec->short_of_memory |= !offsets || !buffer;
    if (offsets && buffer) place_blocks(file, schema, row, offsets, buffer);
    code_number(codec, row->count, 0, INT64_MAX);
    code_number(codec, (int64_t)row->block_count, 0, INT64_MAX);
    for (size_t level = row->level_count; level-- > 0 && !codec_failed(codec);)
        write_level(file, row, level);
    if (!codec_failed(codec)) code_part(file, &(struct mapped_part){0}, offsets, 8 * row->block_count);
    free(offsets);
    free(buffer);
}

static void set_limits(struct row_file *file, const struct trace *trace, const struct schema *schema) {
    file->fields = FIELD_EXTRA + schema->count;
    file->limits[FIELD_KIND] = (int64_t)trace->kinds.count;
    for (size_t i = 0; i < schema->count; i++) {
        if (column_is_text(schema->columns[i].type))
            file->limits[FIELD_EXTRA + i] = 1 + (int64_t)trace->about.names->dict.count;
        if (schema->columns[i].type == COLUMN_MEMBERS)
            file->limits[FIELD_EXTRA + i] =
                1 + (int64_t)trace->about.names->members->page_count * TEXT_PAGE_BYTES;
    }
}

static struct row *read_row(struct lanes_file *file, const struct schema *schema) {
    struct codec *codec = &file->codec;
    int64_t count = code_number(codec, 0, 1, (int64_t)file->mapping->size * BLOCK_INTERVALS),
            blocks = code_number(codec, 0, (count + BLOCK_INTERVALS - 1) / BLOCK_INTERVALS,
                                 min64(count, (int64_t)(file->mapping->size / sizeof(struct node))));
    struct row *row = codec->damaged ? NULL : row_allocate_mapped((size_t)blocks);
    codec->short_of_memory |= !codec->damaged && !row;
    if (!row) return NULL;
    row->count = count;
    row->file->mapping = file->mapping;
    set_limits(row->file, file->trace, schema);
    for (size_t level = row->level_count; level-- > 0;)
        row->levels[level].nodes =
            code_part(file, &row->file->levels[level], NULL, row->levels[level].count * sizeof(struct node));
    code_part(file, &row->file->offsets, NULL, 8 * row->block_count);
    return row;
}

static void code_sum(struct codec *codec, struct sum *sum) {
    CODE(codec, sum->count, 0, INT64_C(1) << 40);
    CODE_AMOUNT(codec, sum->total_ns);
    CODE_AMOUNT(codec, sum->min_ns);
    CODE_AMOUNT(codec, sum->max_ns);
}

/* Its times lie in the lane's, and its self times fit into that. */
void code_lane_totals(struct lanes_file *file, uint32_t id) {
    struct codec *codec = &file->codec;
    const struct lane *lane = &file->trace->lanes.at[id];
    struct lane_digest *digest = &file->unpacked->digests.at[id];
    size_t kinds = file->share ? file->share->merged_counts.kinds : file->trace->kinds.count;
    int64_t rest_ns = span_exists(lane->stated) ? span_ns(lane->stated) : 0;
    code_each (kind, codec, &digest->kinds, kinds) {
        if (file->share)
            code_number(codec, file->share->kinds.at[kind->kind], 0, (int64_t)kinds - 1);
        else
            CODE_ID(codec, kind->kind, kinds);
        code_sum(codec, &kind->sum);
        CODE(codec, kind->self_ns, 0, rest_ns);
        CODE_AMOUNT(codec, kind->covered_ns);
        rest_ns -= kind->self_ns;
    }
    if (!digest->kinds.count) return;
    code_span(codec, &digest->covered);
    code_sum(codec, &digest->between);
    code_sum(codec, &digest->dead);
    codec->damaged |=
        span_exists(digest->covered) && !span_equal(span_union(digest->covered, lane->stated), lane->stated);
    if (codec->reading) file->trace->storage->lanes.at[id].digest = digest;
}

struct digesting {
    struct lanes_file *file;
    struct kind_tally *tallies[MAX_WORKERS];
    atomic_bool failed;
};

static bool find_zones(const struct lanes_file *file, size_t lane) {
    vec_each (row, &file->trace->storage->lanes.at[lane].rows)
        for (size_t zone = 0; zone < (*row)->block_count / ZONE_BLOCKS; zone++)
            if (!vec_push(&file->unpacked->digests.at[lane].zones,
                          row_zone(*row, zone, file->share ? file->share->kinds.at : NULL)))
                return false;
    return true;
}

/* Going through all kinds must not cost more than the lane itself. */
static void digest_lane(void *context, size_t id, unsigned worker) {
    struct digesting *digesting = context;
    const struct trace *trace = digesting->file->trace;
    struct kind_tally **tallies = &digesting->tallies[worker];
    bool worth = trace->lanes.at[id].count >= max64(WORTH_A_DIGEST, (int64_t)trace->kinds.count);
    if (worth && !*tallies) *tallies = allocate(trace->kinds.count, sizeof **tallies);
    if ((worth && (!*tallies ||
                   !lane_digest(trace, (uint32_t)id, *tallies, &digesting->file->unpacked->digests.at[id]))) ||
        !find_zones(digesting->file, id))
        digesting->failed = true;
}

void allocate_lanes(struct lanes_file *file) {
    file->codec.short_of_memory |= !vec_extend(&file->trace->storage->lanes, file->trace->lanes.count) ||
                                   !vec_extend(&file->unpacked->digests, file->trace->lanes.count);
}

bool digest_lanes(struct lanes_file *file) {
    struct digesting digesting = {file};
    allocate_lanes(file);
    if (codec_failed(&file->codec)) return false;
    parallel_for(file->trace->lanes.count, trace_workers(file->trace), digest_lane, &digesting);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        free(digesting.tallies[i]);
    return !digesting.failed;
}

void code_lane_rows(struct lanes_file *file, uint32_t lane) {
    struct codec *codec = &file->codec;
    struct stored_lane *stored = &file->trace->storage->lanes.at[lane];
    const struct schema *schema = file->trace->lanes.at[lane].schema;
    codec->damaged |= codec->reading && stored->rows.count;
    for (size_t i = 0, count = code_count(codec, stored->rows.count, MAX_ROWS);
         i < count && !codec_failed(codec); i++) {
        if (!codec->reading) write_row(file, schema, stored->rows.at[i]);
        struct row *row = codec->reading ? read_row(file, schema) : NULL;
        if (!row || vec_push(&stored->rows, row)) continue;
        row_release(row);
        codec->short_of_memory = true;
    }
}

static void code_each_lane(struct lanes_file *file, void (*code)(struct lanes_file *file, uint32_t lane)) {
    size_t count = code_count(&file->codec, file->trace->lanes.count, file->trace->lanes.count);
    for (uint32_t i = 0; i < count && !codec_failed(&file->codec); i++) {
        uint32_t read = code_lane_id(file, i);
        if (!codec_failed(&file->codec)) code(file, file->codec.reading ? read : i);
    }
}

void code_rows(struct lanes_file *file) {
    code_each_lane(file, code_lane_rows);
}

void code_totals(struct lanes_file *file) {
    code_each_lane(file, code_lane_totals);
}

static void code_lane_zones(struct lanes_file *file, uint32_t lane) {
    const struct zone *written = file->unpacked->digests.at[lane].zones.at;
    vec_each (each, &file->trace->storage->lanes.at[lane].rows) {
        struct row *row = *each;
        size_t count = row->block_count / ZONE_BLOCKS;
        if (!count) continue;
        if (file->codec.reading) {
            row->file->zones = code_part(file, &row->file->zones_part, NULL, count * sizeof *written);
        } else {
            code_part(file, &(struct mapped_part){0}, written, count * sizeof *written);
            written += count;
        }
    }
}

void code_zones(struct lanes_file *file) {
    code_each_lane(file, code_lane_zones);
}
