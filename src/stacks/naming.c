#include "stacks/naming.h"

#include <stddef.h>
#include <stdio.h>

#include "base/shared_events.h"
#include "base/text.h"
#include "stacks/symbols.h"

enum { MOST_NAME_BYTES = 2000, MOST_TEXT_BYTES = 4096, MOST_DEPTH = 400 };

enum origin { OF_PROGRAM, OF_SYSTEM, OF_RECORDER, OF_OPENMP, OF_MPI };

struct named_frame {
    struct source_frame source;
    const char *module;
    enum origin origin;
    enum call_sort sort;
};

struct naming {
    struct stack_table *table;
    struct event_sink sink;
    struct dict texts, function_ids, frame_ids;
    VEC(struct symbols *) symbols;  /* for each module */
    VEC(struct named_frame) frames; /* of all places, each from its outermost */
    id_vec first_frames;            /* for each place, and one more */
    VEC(struct named_frame) path;   /* of the present stack, from its outermost */
};

void event_sink_put(struct event_sink sink, struct thread_event event, struct slice text) {
    char padded[MOST_TEXT_BYTES + 8];
    text.size = min_size(text.size, MOST_TEXT_BYTES);
    event.size = text.size ? (uint32_t)text.size / 8 * 8 + 8 : 0;
    if (text.size) memset(mempcpy(padded, text.at, text.size), 0, 8);
    sink.take(sink.context, &event, padded);
}

static enum origin origin_of(const char *module) {
    static const struct {
        const char *start;
        enum origin origin;
    } KNOWN[] = {{"libc.so", OF_SYSTEM},      {"libc-2.", OF_SYSTEM},  {"libpthread", OF_SYSTEM},
                 {"ld-linux", OF_SYSTEM},     {VDSO_PATH, OF_SYSTEM},  {KERNEL_PATH, OF_SYSTEM},
                 {LIBRARY_NAME, OF_RECORDER}, {"libgomp", OF_OPENMP},  {"libomp.", OF_OPENMP},
                 {"libomp-", OF_OPENMP},      {"libiomp5", OF_OPENMP}, {"libmpi.", OF_MPI},
                 {"libmpi_", OF_MPI},         {"libmpich", OF_MPI},    {"libmpifort", OF_MPI}};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (text_starts(module, KNOWN[i].start)) return KNOWN[i].origin;
    return OF_PROGRAM;
}

static bool name_places(struct naming *naming) {
    struct stack_table *table = naming->table;
    if (!vec_extend(&naming->symbols, table->modules.count) || !vec_push(&naming->first_frames, 0))
        return false;
    vec_each (place, &table->places) {
        struct symbols **symbols = &naming->symbols.at[place->module];
        struct source_frame frames[MOST_INLINED] = {{RECORDER_FRAME}};
        const char *module = path_name(table->modules.at[place->module].path);
        enum origin origin = origin_of(module);
        if (origin != OF_RECORDER && !*symbols)
            *symbols = symbols_open(&table->modules.at[place->module], &naming->texts);
        size_t count = origin == OF_RECORDER ? 1
                       : *symbols            ? symbols_find(*symbols, place->address, frames)
                                             : 0;
        if (origin == OF_MPI && text_starts(frames->name, "PMPI_")) frames->name++;
        for (size_t i = 0; i < (origin == OF_PROGRAM ? count : min_size(count, 1)); i++)
            if (!vec_push(&naming->frames, (struct named_frame){frames[i], module, origin})) return false;
        if (!count || !vec_push(&naming->first_frames, (uint32_t)naming->frames.count)) return false;
    }
    return true;
}

/* A process begins in a stub and libc, and a thread in libc. */
static size_t skip_start(const struct named_frame *frames, size_t count) {
    size_t first = count > 2 && frames[1].origin == OF_SYSTEM &&
                   (!strcmp(frames->source.name, "_start") || strstr(frames->source.name, "+0x"));
    while (first + 1 < count && (frames[first].origin == OF_SYSTEM || frames[first].origin == OF_RECORDER))
        first++;
    return first + 1 < count || frames[first].origin == OF_PROGRAM ? first : 0;
}

static bool is_entry_of_openmp(const char *name) {
    return (text_starts(name, "GOMP_") && !text_starts(name, "GOMP_parallel")) || text_starts(name, "omp_") ||
           (text_starts(name, "__kmpc_") && !text_starts(name, "__kmpc_fork"));
}

/* Leaves out the recorder's frames, those of OpenMP's runtime around the program's own, and all inside a call
 * of MPI or that runtime. A sample that ends in one of the three keeps one frame for it. */
static void prune(struct naming *naming, size_t first, bool ends_in_call) {
    struct named_frame *frames = naming->path.at;
    size_t count = naming->path.count, own_end = count, kept = 0;
    while (own_end > first && frames[own_end - 1].origin != OF_PROGRAM)
        own_end--;
    for (size_t i = first; i < count; i++) {
        struct named_frame frame = frames[i];
        bool last = !ends_in_call && ((frame.origin == OF_MPI && text_starts(frame.source.name, "MPI_")) ||
                                      (frame.origin == OF_OPENMP && i >= own_end));
        if (last && frame.origin == OF_OPENMP && !is_entry_of_openmp(frame.source.name))
            frame.source = (struct source_frame){OPENMP_FRAME};
        if (last || frame.origin == OF_PROGRAM ||
            (frame.origin == OF_SYSTEM && (i < own_end || !ends_in_call)) || (i + 1 == count && !ends_in_call))
            frames[kept++] = frame;
        if (last) break;
    }
    naming->path.count = min_size(kept, MOST_DEPTH);
}

static uint32_t function_of(struct naming *naming, const struct named_frame *frame) {
    char key[MOST_TEXT_BYTES];
    int size = snprintf(key, sizeof key, "%c%.*s%c%.255s%c%.255s", frame->sort, MOST_NAME_BYTES,
                        frame->source.name, 0, frame->module && *frame->source.name != '(' ? frame->module : "",
                        0, frame->source.file ? frame->source.file : "");
    uint32_t known = naming->function_ids.count, id = dict_add(&naming->function_ids, key, (size_t)size);
    if (id == known)
        event_sink_put(naming->sink,
                       (struct thread_event){.type = ON_FUNCTION,
                                             .sort = (uint8_t)frame->sort,
                                             .amount = frame->source.first_line},
                       (struct slice){key + 1, (size_t)size - 1});
    return id;
}

/* Returns 1 + its number; 0 when out of memory. */
static uint32_t add_frame(struct naming *naming, uint32_t caller, const struct named_frame *frame) {
    uint32_t key[] = {caller, function_of(naming, frame), frame->source.line}, known = naming->frame_ids.count,
             id = key[1] == NO_ID ? NO_ID : dict_add(&naming->frame_ids, key, sizeof key);
    if (id == known)
        event_sink_put(
            naming->sink,
            (struct thread_event){.type = ON_FRAME, .stack = caller, .object = key[1], .amount = key[2]},
            (struct slice){0});
    return id + 1;
}

static bool name_stack(struct naming *naming, const char *key) {
    struct raw_stack stack;
    memcpy(&stack, key, offsetof(struct raw_stack, places));
    memcpy(&stack, key, offsetof(struct raw_stack, places) + stack.count * sizeof *stack.places);
    naming->path.count = 0;
    for (size_t i = stack.count; i-- > 0;) {
        const uint32_t *first = &naming->first_frames.at[stack.places[i]];
        if (!vec_append(&naming->path, naming->frames.at + first[0], first[1] - first[0])) return false;
    }
    if (naming->path.count)
        prune(naming, stack.truncated ? 0 : skip_start(naming->path.at, naming->path.count), stack.call);
    if (stack.call &&
        !vec_push(&naming->path, (struct named_frame){{dict_key(&naming->table->call_names, stack.call - 1)},
                                                      .sort = stack.sort}))
        return false;
    uint32_t frame = stack.truncated ? add_frame(naming, 0, &(struct named_frame){{TRUNCATED_FRAME}}) : 0;
    vec_each (next, &naming->path)
        if (!(frame = add_frame(naming, frame, next))) return false;
    event_sink_put(naming->sink, (struct thread_event){.type = ON_STACK, .stack = frame}, (struct slice){0});
    return true;
}

bool stacks_name(struct stack_table *table, struct event_sink sink) {
    struct naming naming = {table, sink};
    bool ok = !table->failed && name_places(&naming);
    for (uint32_t id = 0; ok && id < table->stack_ids.count; id++)
        ok = name_stack(&naming, dict_key(&table->stack_ids, id));
    vec_each (symbols, &naming.symbols)
        symbols_close(*symbols);
    vec_free(&naming.symbols);
    vec_free(&naming.frames);
    vec_free(&naming.first_frames);
    vec_free(&naming.path);
    dict_free(&naming.texts);
    dict_free(&naming.function_ids);
    dict_free(&naming.frame_ids);
    return ok;
}
