#include "model/builder.h"

#include <stdarg.h>

#include "base/text.h"

#ifndef RESERVE_BYTES /* the fuzzer, which makes a builder for each input, takes less */
#define RESERVE_BYTES (48 << 20)
#endif

#define FORMAT_INTO(buffer, format)                                                                            \
    do {                                                                                                       \
        va_list arguments;                                                                                     \
        va_start(arguments, format);                                                                           \
        vsnprintf(buffer, sizeof(buffer), format, arguments);                                                  \
        va_end(arguments);                                                                                     \
    } while (0)

bool builder_init(struct builder *builder) {
    *builder = (struct builder){.trace = calloc(1, sizeof(struct trace)), .annex = annex_create()};
    struct trace *trace = builder->trace;
    if (trace) {
        *trace = (struct trace){.references = 1,
                                .format = "",
                                .title = "",
                                .names = calloc(1, sizeof(struct names)),
                                .annex = annex_create()};
        if (trace->names) atomic_init(&trace->names->references, 1);
    }
    builder->reserve = malloc(RESERVE_BYTES); /* never touched, so it takes address space only */
    if (trace && trace->names && trace->annex && builder->annex && builder->reserve) return true;
    builder_free(builder);
    return false;
}

void builder_free(struct builder *builder) {
    vec_each (stacker, &builder->stackers)
        stacker_free(stacker);
    vec_free(&builder->stackers);
    vec_free(&builder->kind_of_name);
    trace_release(builder->trace);
    annex_release(builder->annex);
    free(builder->reserve);
    *builder = (struct builder){0};
}

uint32_t builder_name(struct builder *builder, const char *text, size_t size) {
    builder->long_names += size > MAX_NAME_BYTES;
    uint32_t id = dict_add(&builder->trace->names->dict, text, strnlen(text, min_size(size, MAX_NAME_BYTES)));
    builder_check(builder, id != NO_ID);
    return id;
}

static const char *keep(struct builder *builder, const char *text) {
    const char *kept = trace_keep(builder->trace, text);
    return builder_check(builder, kept) ? kept : "?";
}

const char *builder_text(struct builder *builder, const char *format, ...) {
    char text[MAX_NAME_BYTES];
    FORMAT_INTO(text, format);
    return keep(builder, text);
}

uint32_t builder_kind(struct builder *builder, const char *name, size_t size, enum class class) {
    struct trace *trace = builder->trace;
    uint32_t id = builder_name(builder, name, size);
    if (id == NO_ID || !builder_check(builder, vec_extend(&builder->kind_of_name, (size_t)id + 1)))
        return NO_ID;
    if (!builder->kind_of_name.at[id]) {
        if (trace->kinds.count == MAX_KINDS)
            return builder_stop(builder, "the trace has more than 1,048,576 different names, the limit");
        if (!builder_check(builder, vec_push(&trace->kinds, (struct kind){trace_name(trace, id), class})))
            return NO_ID;
        builder->kind_of_name.at[id] = (uint32_t)trace->kinds.count;
    }
    return builder->kind_of_name.at[id] - 1;
}

uint32_t builder_group(struct builder *builder, const char *name, int64_t order, bool process) {
    struct trace *trace = builder->trace;
    if (trace->groups.count == MAX_LANES)
        return builder_stop(builder, "the trace has more than 262,144 processes, the limit");
    struct group group = {.name = keep(builder, name),
                          .order = order,
                          .number = order,
                          .process = process,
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
    if (id == MAX_LANES) return builder_stop(builder, "the trace has more than 262,144 lanes, the limit");
    struct lane lane = {.name = keep(builder, name),
                        .schema = schema ? schema : &PLAIN,
                        .group = group,
                        .order = order,
                        .role = role,
                        .slot = NO_ID};
    if (!builder_check(builder, vec_reserve(&builder->stackers, id + 1) && vec_push(&trace->lanes, lane)))
        return NO_ID;
    stacker_init(&builder->stackers.at[builder->stackers.count++], FIELD_EXTRA + lane.schema->count);
    return (uint32_t)id;
}

void builder_sift(struct builder *builder, uint32_t lane, bool (*keep_record)(const int64_t *)) {
    if (lane != NO_ID) builder_check(builder, stacker_rebuild(&builder->stackers.at[lane], keep_record));
}

void builder_cover(struct builder *builder, uint32_t group, int64_t time_ns) {
    if (group == NO_ID) return;
    struct span *stated = &builder->trace->groups.at[group].stated;
    *stated = span_union(*stated, (struct span){time_ns, time_ns});
}

void builder_mark(struct builder *builder, uint32_t lane, int64_t time_ns, uint32_t name) {
    if (lane == NO_ID || name == NO_ID) return;
    builder_cover(builder, builder->trace->lanes.at[lane].group, time_ns);
    builder_check(builder, vec_extend(&builder->annex->marks, (size_t)lane + 1) &&
                               vec_push(&builder->annex->marks.at[lane], (struct keyed){time_ns, name}));
}

uint32_t builder_counter(struct builder *builder, uint32_t group, const char *name, bool bytes) {
    if (group == NO_ID) return NO_ID;
    struct counter counter = {.name = keep(builder, name), .group = group, .bytes = bytes};
    return builder_check(builder, vec_push(&builder->annex->counters, counter))
               ? (uint32_t)builder->annex->counters.count - 1
               : NO_ID;
}

void builder_sample(struct builder *builder, uint32_t counter, int64_t time_ns, double value) {
    if (counter == NO_ID) return;
    builder_cover(builder, builder->annex->counters.at[counter].group, time_ns);
    builder_check(builder,
                  vec_push(&builder->annex->counters.at[counter].samples, (struct sample){time_ns, value}));
}

void builder_tally(struct builder *builder, const char *scope, const char *name, int64_t value) {
    struct tally tally = {keep(builder, scope), keep(builder, name), value};
    builder_check(builder, vec_push(&builder->annex->tallies, tally));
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
    const char *kept = keep(builder, text);
    builder_check(builder, vec_push(&builder->trace->warnings, kept));
}

void builder_note(struct builder *builder, const char *format, ...) {
    char text[2048];
    FORMAT_INTO(text, format);
    const char *kept = keep(builder, text);
    builder_check(builder, vec_push(&builder->trace->notes, kept));
}
