#include "builder/builder.h"

#include <sched.h>
#include <stdarg.h>

#include "base/text.h"
#include "builder/batch.h"
#include "builder/stacker.h"
#include "builder/titles.h"
#include "model/storage.h"
#include "store/texts.h"

#ifndef RESERVE_BYTES /* sanitised builds, which make thousands of builders, take less */
#define RESERVE_BYTES (48 << 20)
#endif

bool builder_init(struct builder *builder) {
    /* The reserve is never touched, so it takes address space only. */
    *builder = (struct builder){.trace = trace_create(),
                                .facts = allocate(1, sizeof *builder->facts),
                                .reserve = malloc(RESERVE_BYTES)};
    if (builder->trace && builder->facts && builder->reserve) return true;
    builder_free(builder);
    return false;
}

void builder_free(struct builder *builder) {
    vec_each (stacker, &builder->stackers) {
        stacker_free(*stacker);
        free(*stacker);
    }
    vec_free(&builder->stackers);
    vec_free(&builder->kind_of_name);
    vec_free(&builder->positions);
    if (builder->facts) fact_lists_free(builder->facts);
    free(builder->facts);
    trace_release(builder->trace);

    free(builder->reserve);
    *builder = (struct builder){0};
}

void builder_settle(struct builder *builder) {
    while (builder->delivered != builder->enqueued)
        sched_yield();
    builder_check(builder, !atomic_exchange(&builder->undelivered, false));
}

uint32_t builder_name(struct builder *builder, const char *text, size_t size) {
    builder->long_names += size > MAX_NAME_BYTES;
    uint32_t id =
        dict_add(&builder->trace->about.names->dict, text, strnlen(text, min_size(size, MAX_NAME_BYTES)));
    builder_check(builder, id != NO_ID);
    return id;
}

static const char *keep(struct builder *builder, const char *text) {
    const char *kept = about_keep(&builder->trace->about, text);
    return builder_check(builder, kept) ? kept : "?";
}

const char *builder_text(struct builder *builder, const char *format, ...) {
    char text[MAX_NAME_BYTES];
    FORMAT_INTO(text, format);
    return keep(builder, text);
}

const char *builder_detail(struct builder *builder, struct slice text) {
    struct dict *texts = &builder->trace->about.names->others;
    uint32_t id = dict_add(texts, text.at, strnlen(text.at, text.size));
    return builder_check(builder, id != NO_ID) ? dict_key(texts, id) : "?";
}

uint32_t builder_members(struct builder *builder, const char *members, size_t size) {
    struct texts *texts = builder->trace->about.names->members;
    char cut[LONGEST_TEXT_BYTES];
    if (size > MAX_ARGS_BYTES) {
        memcpy(mempcpy(cut, members, MAX_ARGS_BYTES), "...", 4);
        members = cut;
    }
    uint32_t number = texts_add(texts, (struct slice){members, size});
    builder->members_dropped += !number && builder_check(builder, texts_full(texts));
    return number;
}

uint32_t builder_join_members(struct builder *builder, uint32_t first, uint32_t second) {
    if (!first || !second || first == second) return first ? first : second;
    const struct texts *texts = builder->trace->about.names->members;
    char both[2 * LONGEST_TEXT_BYTES + 2];
    size_t size = texts_read(texts, first, both);
    both[size++] = ',';
    return builder_members(builder, both, size + texts_read(texts, second, both + size));
}

uint32_t builder_kind(struct builder *builder, const char *name, size_t size, struct meaning meaning) {
    struct trace *trace = builder->trace;
    uint32_t id = builder_name(builder, name, size);
    if (id == NO_ID || !builder_check(builder, vec_extend(&builder->kind_of_name, (size_t)id + 1)))
        return NO_ID;
    if (!builder->kind_of_name.at[id]) {
        if (trace->kinds.count == MAX_KINDS)
            return builder_stop(builder, "the trace has more than 1,048,576 different names, the limit");
        struct kind kind = {.name = trace_name(trace, id), .meaning = meaning};
        if (!builder_check(builder, kind_abbreviate(&kind, &trace->about) && vec_push(&trace->kinds, kind)))
            return NO_ID;
        builder->kind_of_name.at[id] = (uint32_t)trace->kinds.count;
    }
    return builder->kind_of_name.at[id] - 1;
}

void builder_rename_kind(struct builder *builder, uint32_t kind, const char *name) {
    struct kind *own = &builder->trace->kinds.at[kind];
    uint32_t old = builder_name(builder, own->name, strlen(own->name)),
             id = builder_name(builder, name, strlen(name));
    if (id == NO_ID || !builder_check(builder, vec_extend(&builder->kind_of_name, (size_t)id + 1)) ||
        builder->kind_of_name.at[id])
        return;
    builder->kind_of_name.at[old] = 0;
    builder->kind_of_name.at[id] = kind + 1;
    own->name = trace_name(builder->trace, id);
    own->short_name = NULL;
    builder_check(builder, kind_abbreviate(own, &builder->trace->about));
}

uint32_t builder_known_kind(const struct builder *builder, const char *name, size_t size) {
    uint32_t id = dict_find(&builder->trace->about.names->dict, name, size);
    return id < builder->kind_of_name.count ? builder->kind_of_name.at[id] - 1 : NO_ID;
}

uint32_t builder_group(struct builder *builder, const char *name, int64_t order, bool process) {
    struct trace *trace = builder->trace;
    if (trace->groups.count == MAX_LANES)
        return builder_stop(builder, "the trace has more than 4,194,304 processes, the limit");
    struct group group = {.name = keep(builder, name),
                          .order = order,
                          .number = order,
                          .rank = -1,
                          .process = process,
                          .owner = (uint32_t)trace->groups.count,
                          .stated = NO_TIME,
                          .lowest_ns = INT64_MIN,
                          .highest_ns = INT64_MAX};
    return builder_check(builder, vec_push(&trace->groups, group)) ? (uint32_t)trace->groups.count - 1 : NO_ID;
}

uint32_t builder_lane(struct builder *builder, uint32_t group, const char *name, int64_t order, enum role role,
                      const struct schema *schema) {
    static const struct schema PLAIN = {0};
    struct trace *trace = builder->trace;
    size_t id = trace->lanes.count;
    if (group == NO_ID) return NO_ID;
    if (id == MAX_LANES) return builder_stop(builder, "the trace has more than 4,194,304 lanes, the limit");
    struct lane lane = {.name = keep(builder, name),
                        .schema = schema ? schema : &PLAIN,
                        .group = group,
                        .order = order,
                        .role = role,
                        .slot_number = NO_ID,
                        .stated = NO_TIME};
    struct stacker *stacker = malloc(sizeof *stacker);
    if (!builder_check(builder, stacker && vec_reserve(&builder->stackers, id + 1) &&
                                    vec_extend(&trace->storage->lanes, id + 1) &&
                                    vec_push(&trace->lanes, lane))) {
        free(stacker);
        return NO_ID;
    }
    stacker_init(builder->stackers.at[builder->stackers.count++] = stacker, FIELD_EXTRA + lane.schema->count,
                 builder->spill);
    return (uint32_t)id;
}

void builder_add(struct builder *builder, uint32_t lane, const int64_t *record) {
    if (lane == NO_ID || record[FIELD_KIND] == NO_ID) return;
    if (builder->batch) {
        size_t fields = FIELD_EXTRA + builder->trace->lanes.at[lane].schema->count;
        int64_t *room = batch_record(builder->batch, lane, fields);
        if (room) memcpy(room, record, fields * sizeof *record);
    } else if (stacker_add(builder->stackers.at[lane], record))
        builder->added++;
    else
        builder_check(builder, false);
}

int64_t builder_lane_so_far(const struct builder *builder, uint32_t lane, struct interval *last) {
    const struct stacker *stacker = builder->stackers.at[lane];
    return stacker_last(stacker, last) ? stacker->placed + (int64_t)stacker->late.count : 0;
}

void builder_filter(struct builder *builder, uint32_t lane, struct record_filter filter) {
    if (lane == NO_ID) return;
    struct stacker *stacker = builder->stackers.at[lane];
    builder->added -= stacker->placed + (int64_t)stacker->late.count;
    builder_check(builder, stacker_rebuild(stacker, filter));
    builder->added += stacker->placed + (int64_t)stacker->late.count;
}

void builder_alive(struct builder *builder, uint32_t lane, int64_t time_ns) {
    if (lane == NO_ID) return;
    struct span *stated = &builder->trace->lanes.at[lane].stated;
    *stated = span_union(*stated, (struct span){time_ns, time_ns});
}

void builder_cover(struct builder *builder, uint32_t group, int64_t time_ns) {
    if (group == NO_ID) return;
    struct span *stated = &builder->trace->groups.at[group].stated;
    *stated = span_union(*stated, (struct span){time_ns, time_ns});
}

const char *builder_path(struct builder *builder, const char *text) {
    const char *kept = about_keep_path(&builder->trace->about, text);
    return builder_check(builder, kept) ? kept : "?";
}

void builder_file(struct builder *builder, const char *path) {
    const char *kept = builder_path(builder, path);
    builder_check(builder, vec_push(&builder->trace->about.files, kept));
}

void builder_tally(struct builder *builder, const char *scope, const char *name, int64_t value) {
    struct tally tally = {keep(builder, scope), keep(builder, name), value};
    builder_check(builder, vec_push(&builder->trace->tallies, tally));
}

void builder_fact(struct builder *builder, const char *name, const char *format, ...) {
    char text[1024];
    FORMAT_INTO(text, format);
    struct fact fact = {keep(builder, name), keep(builder, text)};
    vec_each (known, &builder->trace->facts) {
        if (known->name != fact.name) continue;
        *known = fact;
        return;
    }
    builder_check(builder, vec_push(&builder->trace->facts, fact));
}

void builder_warn(struct builder *builder, const char *format, ...) {
    char text[2048];
    FORMAT_INTO(text, format);
    builder_check(builder, about_warn(&builder->trace->about, text));
}

void builder_note(struct builder *builder, const char *format, ...) {
    char text[2048];
    FORMAT_INTO(text, format);
    builder_check(builder, about_note(&builder->trace->about, text));
}
