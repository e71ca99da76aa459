#include "read/events/frames.h"

#include "base/text.h"
#include "read/meanings.h"
#include "stacks/naming.h"

enum { MOST_DEPTH = MAX_ROWS - 2 };

static uint32_t add_frame(struct event_timeline *timeline, struct stack_frame frame) {
    if (timeline->builder->stopped) return NO_ID;
    uint32_t id = builder_stack(timeline->builder, frame);
    if (id != timeline->frames.count) return id;
    uint32_t depth = frame.caller == NO_ID ? 1 : timeline->depths.at[frame.caller] + 1;
    return builder_check(timeline->builder,
                         vec_push(&timeline->depths, depth) && vec_push(&timeline->frames, frame))
               ? id
               : NO_ID;
}

static struct meaning meaning_of_call(const struct part_function *function) {
    static const enum part PARTS[CALL_SORTS] = {
        [CALL_LOCK] = PART_LOCK,       [CALL_SIGNAL] = PART_CONDITION_WAIT,
        [CALL_BARRIER] = PART_BARRIER, [CALL_JOIN] = PART_JOIN,
        [CALL_CHILD] = PART_JOIN,      [CALL_SLEEP] = PART_SLEEP,
        [CALL_PIPE] = PART_IO,         [CALL_SOCKET] = PART_IO,
        [CALL_FILE] = PART_IO,         [CALL_POLL] = PART_POLL};
    if (function->sort == CALL_MPI || function->sort == CALL_OPENMP)
        return meaning_of_name(slice_of(function->name));
    bool fills = function->sort != CALL_FILE &&
                 (text_starts(function->name, "write") || text_starts(function->name, "send"));
    return (struct meaning){CLASS_WAIT, fills ? PART_BUFFER_WRITE : PARTS[function->sort], SOURCE_FORMAT};
}

static bool polls(const char *name) {
    return text_starts(name, "MPI_") || text_starts(name, "GOMP_") || text_starts(name, "omp_") ||
           text_starts(name, "__kmpc_") || !strcmp(name, OPENMP_FRAME) || !strcmp(name, "pthread_spin_lock");
}

/* A sample shows a thread on a core. So a function that is known to wait is only overhead there, unless it
 * polls. */
static struct meaning meaning_of_sampled(const char *name, const char *module) {
    struct meaning meaning = meaning_of_kind(&(struct kind){.name = name, .module = module});
    if (!strcmp(name, RECORDER_FRAME)) return (struct meaning){CLASS_OVERHEAD, PART_TRACER, SOURCE_FORMAT};
    if (!strcmp(name, OPENMP_FRAME) || (polls(name) && meaning.class == CLASS_WAIT))
        return (struct meaning){CLASS_WAIT, PART_NONE, SOURCE_FORMAT};
    if (*name == '(' || *name == '[' || meaning.part == PART_SLEEP)
        return (struct meaning){CLASS_WORK, PART_WRAPPER, SOURCE_FORMAT};
    bool contends = meaning.part == PART_LOCK || meaning.part == PART_CONTENTION;
    return meaning.class == CLASS_WORK || meaning.class == CLASS_COMMUNICATION
               ? meaning
               : (struct meaning){CLASS_OVERHEAD, contends ? PART_CONTENTION : PART_WRAPPER, SOURCE_FORMAT};
}

/* Static functions of different files may share a name, as all lambdas do. */
static bool is_other_function(const struct kind *kind, const struct part_function *function) {
    return kind->file && *function->file &&
           (strcmp(kind->file, function->file) ||
            (kind->line != function->line && !strcmp(kind->name, "operator()")));
}

static uint32_t kind_of(struct event_timeline *timeline, struct part_function *function) {
    if (function->kind != NO_ID) return function->kind;
    struct builder *builder = timeline->builder;
    const char *name = function->name;
    uint32_t call = function->sort ? NO_ID : dict_find(&timeline->call_names, name, strlen(name));
    if (call != NO_ID && polls(name)) {
        function = timeline->functions.at;
        while (!function->sort || strcmp(function->name, name))
            function++;
    } else if (call != NO_ID) {
        name = builder_text(builder, "%s (on a core)", name);
    }
    size_t known = builder->trace->kinds.count;
    struct meaning meaning =
        function->sort ? meaning_of_call(function) : meaning_of_sampled(name, function->module);
    function->kind = builder_kind(builder, name, strlen(name), meaning);
    if (function->kind < known && is_other_function(&builder->trace->kinds.at[function->kind], function)) {
        name = builder_text(builder, "%s (%s:%u)", name, function->file, function->line);
        function->kind = builder_kind(builder, name, strlen(name), meaning);
    }
    if (function->kind != known) return function->kind;
    struct kind *kind = &builder->trace->kinds.at[known];
    kind->category = function->sort ? NULL : builder_detail(builder, slice_of(CATEGORY_SAMPLED));
    kind->module = *function->module ? function->module : NULL;
    kind->file = *function->file ? function->file : NULL;
    kind->line = function->line;
    return function->kind;
}

static const char *take_text(struct builder *builder, struct slice *rest) {
    struct slice text = {rest->at, strnlen(rest->at, rest->size)};
    *rest = slice_from(*rest, min_size(text.size + 1, rest->size));
    const char *kept = builder_detail(builder, text);
    return kept ? kept : "";
}

const char *frames_define(struct event_timeline *timeline, const struct thread_event *event, const char *text) {
    struct builder *builder = timeline->builder;
    if (event->type == ON_FUNCTION) {
        struct slice rest = {text, event->size};
        struct part_function function = {take_text(builder, &rest), .line = (uint32_t)event->amount,
                                         .kind = NO_ID,
                                         .sort = event->sort < CALL_SORTS ? event->sort : CALL_POLL};
        function.module = take_text(builder, &rest);
        function.file = take_text(builder, &rest);
        builder_check(builder, vec_push(&timeline->functions, function) &&
                                   (!function.sort || dict_add(&timeline->call_names, function.name,
                                                               strlen(function.name)) != NO_ID));
        return NULL;
    }
    bool known = event->stack <= timeline->defined_frames.count &&
                 (event->type == ON_STACK || event->object < timeline->functions.count);
    if (event->type == ON_STACK)
        builder_check(builder, vec_push(&timeline->stacks, known ? event->stack : 0));
    else if (known)
        builder_check(builder, vec_push(&timeline->defined_frames,
                                        (struct part_frame){event->stack, (uint32_t)event->object,
                                                            (uint32_t)event->amount}));
    return known ? NULL : "a stack has a frame or a function that is not defined";
}

/* Kinds are made when they are first used, by which time all recorded calls are known by name. */
uint32_t frame_of_stack(struct event_timeline *timeline, uint32_t stack) {
    id_vec *path = &timeline->path,
           *made = &timeline->part_frames; /* 1 + the trace's, for each of the part's */
    uint32_t next = timeline->stacks.at[stack];
    if (!builder_check(timeline->builder, vec_extend(made, timeline->defined_frames.count + 1))) return NO_ID;
    for (path->count = 0; next && !made->at[next]; next = timeline->defined_frames.at[next - 1].caller)
        if (!builder_check(timeline->builder, vec_push(path, next))) return NO_ID;
    uint32_t frame = made->at[next] - 1;
    while (path->count && !timeline->builder->stopped) {
        const struct part_frame *defined = &timeline->defined_frames.at[(next = path->at[--path->count]) - 1];
        if (frame == NO_ID || timeline->depths.at[frame] < MOST_DEPTH)
            frame = add_frame(
                timeline,
                (struct stack_frame){frame, kind_of(timeline, &timeline->functions.at[defined->function]),
                                     defined->line});
        made->at[next] = frame + 1;
    }
    return frame == NO_ID ? frame_named(timeline, NO_ID, "(unknown code)", PART_WRAPPER) : frame;
}

uint32_t frame_named(struct event_timeline *timeline, uint32_t caller, const char *name, enum part part) {
    struct builder *builder = timeline->builder;
    uint32_t kind =
        builder_kind(builder, name, strlen(name),
                     (struct meaning){part == PART_WRAPPER ? CLASS_WORK : CLASS_WAIT, part, SOURCE_FORMAT});
    if (kind != NO_ID && part == PART_WRAPPER)
        builder->trace->kinds.at[kind].category = builder_detail(builder, slice_of(CATEGORY_SAMPLED));
    return add_frame(timeline, (struct stack_frame){caller, kind, 0});
}

/* One stack alone does not tell how far the thread has come out of it, so only its outermost frame is sure. */
uint32_t frame_in_common(const struct event_timeline *timeline, uint32_t first, uint32_t second) {
    const struct stack_frame *frames = timeline->frames.at;
    uint32_t common = NO_ID;
    if (first == NO_ID || second == NO_ID || first == second) {
        for (uint32_t frame = first == NO_ID ? second : first; frame != NO_ID; frame = frames[frame].caller)
            common = frame;
        return common != NO_ID && kind_is_sampled(&timeline->builder->trace->kinds.at[frames[common].kind])
                   ? common
                   : NO_ID;
    }
    while (first != NO_ID && second != NO_ID) {
        uint32_t first_depth = timeline->depths.at[first], second_depth = timeline->depths.at[second];
        bool same = first_depth == second_depth && frames[first].kind == frames[second].kind &&
                    kind_is_sampled(&timeline->builder->trace->kinds.at[frames[first].kind]);
        common = !same ? NO_ID : common == NO_ID ? first : common;
        if (first_depth >= second_depth) first = frames[first].caller;
        if (second_depth >= first_depth) second = frames[second].caller;
    }
    return common;
}
