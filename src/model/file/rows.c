/* rows.c - what lies outside a file's directory: blocks, their index, and args; and each lane's totals. */
#include "base/bounds.h"
#include "base/threads.h"
#include "model/file/parts.h"
#include "store/texts.h"

enum { WORTH_A_DIGEST = 4096, COPIED_BYTES = 1 << 20 };

/* Bytes outside the directory. When writing, `bytes` are added to the file. When reading, returns where they
 * are in it; NULL at a failure. */
static const void *code_part(struct filing *filing, struct mapped_part *part, const void *bytes, size_t size) {
    struct codec *codec = &filing->codec;
    if (!codec->reading) {
        const uint8_t *place = codec_failed(codec) ? NULL : spill_add(filing->spill, bytes, size);
        codec->short_of_memory |= !place;
        *part = (struct mapped_part){place ? (uint64_t)(place - filing->spill->base) : 0, size,
                                     part_checksum(bytes, size)};
    }
    CODE_AMOUNT(codec, part->offset);
    CODE_AMOUNT(codec, part->size);
    CODE(codec, part->checksum, 0, UINT32_MAX);
    codec->damaged |=
        codec->reading && (!part_fits(filing->mapping, part) || (size != SIZE_MAX && part->size != size));
    return codec->reading && !codec->damaged ? filing->mapping->base + part->offset : NULL;
}

void code_args(struct filing *filing, struct texts *texts) {
    struct codec *codec = &filing->codec;

    uint32_t count = (uint32_t)code_joint_count(filing, texts->page_count, TEXT_PAGES);
    if (codec->reading) {
        texts->mapping = filing->mapping;
        codec->short_of_memory |= !(texts->pages = allocate(count, sizeof *texts->pages));
    }
    for (uint32_t i = 0; i < count && !codec_failed(codec); i++) {
        struct text_page *page = &texts->pages[i];
        if (codec->reading) {
            page->bytes = (uint8_t *)code_part(filing, &page->part, NULL, SIZE_MAX);
            texts->page_count++;
            continue;
        }
        if (texts->mapping) part_verify(texts->mapping, &page->part);
        code_part(filing, &(struct mapped_part){0}, page->bytes, texts_page_size(texts, i));
    }
}

struct renumbering {
    const struct filing *filing;
    size_t fields;
};

static void renumber_column(const void *context, size_t column, int64_t *values, size_t count) {
    const struct renumbering *renumbering = context;
    const keyed_vec *moves = &renumbering->filing->args_moves;
    const uint32_t *kinds = renumbering->filing->share->kinds.at;
    if (column == FIELD_KIND || column >= renumbering->fields) {
        for (size_t i = 0; i < count; i++)
            values[i] = kinds[values[i]];
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (values[i])
            values[i] += (int64_t)moves->at[search_keyed(moves->at, moves->count, values[i] + 1) - 1].value;
}

/* In a share, kinds and args get their numbers in the whole. No format that is shared has columns of names. */
static void copy_block(const struct filing *filing, const struct schema *schema, const struct block *block,
                       struct block *copy) {
    if (!filing->share) {
        atomic_init(&((struct block *)memcpy(copy, block, block->size))->references, 0);
        return;
    }
    uint32_t columns = 1U << FIELD_KIND | 1U << (block->fields + NODE_KIND);
    for (size_t i = 0; i < schema->count; i++)
        columns |= (uint32_t)(schema->columns[i].type == COLUMN_MEMBERS) << (FIELD_EXTRA + i);
    block_translate(
        block, (struct translation){columns, renumber_column, &(struct renumbering){filing, block->fields}},
        copy);
}

/* Each part, and each run of blocks, begins at a multiple of 8. */
static uint64_t row_room(const struct filing *filing, const struct schema *schema, const struct row *row) {
    _Alignas(8) char copy[MOST_BLOCK_BYTES];
    uint64_t size = 0;
    for (size_t i = 0; i < row->block_count; i++) {
        copy_block(filing, schema, row_block(row, i), (struct block *)copy);
        size += ((struct block *)copy)->size;
    }
    size = size / 8 * 8 + 8 * (2 + size / (COPIED_BYTES - MOST_BLOCK_BYTES)) + 8 * row->block_count;
    for (size_t level = 0; level < row->level_count; level++)
        size += row->levels[level].count * sizeof(struct node);
    return size;
}

uint64_t parts_room(const struct filing *filing) {
    const struct trace *trace = filing->trace;
    const struct texts *texts = trace->about.names->members;
    uint64_t size = 0;
    for (uint32_t page = 0; page < texts->page_count; page++)
        size += (texts_page_size(texts, page) + 7) / 8 * 8;
    for (size_t id = 0; id < trace->lanes.count; id++)
        vec_each (row, &trace->storage->lanes.at[id].rows)
            size += row_room(filing, trace->lanes.at[id].schema, *row);
    return size;
}

/* Blocks that are not yet in the file are copied there, a good many at a time. */
static bool place_blocks(const struct filing *filing, const struct schema *schema, const struct row *row,
                         uint8_t *offsets, uint8_t *buffer) {
    struct spill *spill = filing->spill;
    for (size_t first = 0, end = 0; first < row->block_count; first = end) {
        size_t size = 0;
        if (spill_holds(spill, row_block(row, first))) {
            store_le64(offsets + 8 * end++, (uint64_t)((const uint8_t *)row_block(row, first) - spill->base));
            continue;
        }
        for (; end < row->block_count && size + MOST_BLOCK_BYTES <= COPIED_BYTES &&
               !spill_holds(spill, row_block(row, end));
             end++) {
            struct block *copy = (struct block *)(buffer + size);
            copy_block(filing, schema, row_block(row, end), copy);
            copy->checksum = block_checksum(copy);

            store_le64(offsets + 8 * end, size);
            size += copy->size;
        }
        const uint8_t *place = spill_add(spill, buffer, size);
        if (!place) return false;
        for (size_t i = first; i < end; i++)
            store_le64(offsets + 8 * i, load_le64(offsets + 8 * i) + (uint64_t)(place - spill->base));
    }
    return true;
}

static void write_level(struct filing *filing, const struct row *row, size_t level) {
    struct node *nodes = (struct node *)row_level(row, level); /* a share's are on the heap, and its own */
    for (size_t i = 0; filing->share && i < row->levels[level].count; i++)
        nodes[i].kind = filing->share->kinds.at[nodes[i].kind];
    code_part(filing, &(struct mapped_part){0}, nodes, row->levels[level].count * sizeof *nodes);
}

static void write_row(struct filing *filing, const struct schema *schema, const struct row *row,
                      uint8_t *buffer) {
    struct codec *codec = &filing->codec;
    uint8_t *offsets = allocate(row->block_count, 8);
    codec->short_of_memory |= !offsets || !place_blocks(filing, schema, row, offsets, buffer);
    code_number(codec, row->count, 0, INT64_MAX);
    code_number(codec, (int64_t)row->block_count, 0, INT64_MAX);
    for (size_t level = row->level_count; level-- > 0 && !codec_failed(codec);)
        write_level(filing, row, level);
    if (!codec_failed(codec)) code_part(filing, &(struct mapped_part){0}, offsets, 8 * row->block_count);
    free(offsets);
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

static struct row *read_row(struct filing *filing, const struct schema *schema) {
    struct codec *codec = &filing->codec;
    int64_t count = code_number(codec, 0, 1, (int64_t)filing->mapping->size * BLOCK_INTERVALS),
            blocks = code_number(codec, 0, (count + BLOCK_INTERVALS - 1) / BLOCK_INTERVALS,
                                 min64(count, (int64_t)(filing->mapping->size / sizeof(struct node))));
    struct row *row = codec->damaged ? NULL : row_allocate_mapped((size_t)blocks);
    codec->short_of_memory |= !codec->damaged && !row;
    if (!row) return NULL;
    row->count = count;
    row->file->mapping = filing->mapping;
    set_limits(row->file, filing->trace, schema);
    for (size_t level = row->level_count; level-- > 0;)
        row->levels[level].nodes =
            code_part(filing, &row->file->levels[level], NULL, row->levels[level].count * sizeof(struct node));
    code_part(filing, &row->file->offsets, NULL, 8 * row->block_count);
    return row;
}

static void code_sum(struct codec *codec, struct sum *sum) {
    CODE(codec, sum->count, 0, INT64_C(1) << 40);
    CODE_AMOUNT(codec, sum->total_ns);
    CODE_AMOUNT(codec, sum->min_ns);
    CODE_AMOUNT(codec, sum->max_ns);
}

/* Its times lie in the lane's, and its self times fit into that. */
static void code_digest(struct filing *filing, const struct lane *lane, struct lane_digest *digest) {
    struct codec *codec = &filing->codec;
    size_t kinds = filing->share ? filing->share->whole_counts.kinds : filing->trace->kinds.count;
    int64_t rest_ns = span_exists(lane->stated) ? span_ns(lane->stated) : 0;
    code_each (kind, codec, &digest->kinds, kinds) {
        if (filing->share) kind->kind = filing->share->kinds.at[kind->kind];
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
}

struct digesting {
    struct filing *filing;
    struct kind_tally *tallies[MAX_WORKERS];
    atomic_bool failed;
};

/* Going through all kinds must not cost more than the lane itself. */
static void digest_lane(void *context, size_t id, unsigned worker) {
    struct digesting *digesting = context;
    const struct trace *trace = digesting->filing->trace;
    struct kind_tally **tallies = &digesting->tallies[worker];
    if (trace->lanes.at[id].count < max64(WORTH_A_DIGEST, (int64_t)trace->kinds.count)) return;
    if (!*tallies) *tallies = allocate(trace->kinds.count, sizeof **tallies);
    if (!*tallies || !lane_digest(trace, (uint32_t)id, *tallies, &digesting->filing->unpacked->digests.at[id]))
        digesting->failed = true;
}

static bool digest_lanes(struct filing *filing) {
    struct digesting digesting = {filing};
    parallel_for(filing->trace->lanes.count, trace_workers(filing->trace), digest_lane, &digesting);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        free(digesting.tallies[i]);
    return !digesting.failed;
}

void code_rows(struct filing *filing) {
    struct codec *codec = &filing->codec;
    struct trace *trace = filing->trace;
    uint8_t *buffer = codec->reading ? NULL : malloc(COPIED_BYTES);
    if (codec_failed(codec) || !vec_extend(&trace->storage->lanes, trace->lanes.count) ||
        !vec_extend(&filing->unpacked->digests, trace->lanes.count) ||
        (!codec->reading && (!buffer || !digest_lanes(filing))))
        codec->short_of_memory |= !codec->damaged;
    for (size_t id = 0; id < trace->lanes.count && !codec_failed(codec); id++) {
        struct stored_lane *stored = &trace->storage->lanes.at[id];
        struct lane_digest *digest = &filing->unpacked->digests.at[id];
        code_place_of_lane(filing, id);
        size_t count = code_count(codec, stored->rows.count, MAX_ROWS);
        for (size_t i = 0; i < count && !codec_failed(codec); i++) {
            if (!codec->reading) write_row(filing, trace->lanes.at[id].schema, stored->rows.at[i], buffer);
            struct row *row = codec->reading ? read_row(filing, trace->lanes.at[id].schema) : NULL;
            if (!row || vec_push(&stored->rows, row)) continue;
            row_release(row);
            codec->short_of_memory = true;
        }
        code_digest(filing, &trace->lanes.at[id], digest);
        if (codec->reading && digest->kinds.count) stored->digest = digest;
    }
    free(buffer);
}
