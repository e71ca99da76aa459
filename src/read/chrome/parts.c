#include "read/chrome/parts.h"

#include "base/text.h"
#include "read/chrome/events.h"
#include "read/chrome/kinds.h"
#include "read/chrome/parser.h"
#include "read/chrome/producers/kineto.h"
#include "read/chrome/spans.h"
#include "store/texts.h"

enum { MOST_LEARNT_KEYS = 1 << 15, MOST_LEARNT_BYTES = 4 << 20, MOST_OPENING_BYTES = 16 };

struct chrome_parts {
    struct chrome *chrome;
    char opening[MOST_OPENING_BYTES +
                 1]; /* the first key of an event, which those of objects inside it hardly have */
    struct chrome_known known;
};

/* A brace after "}," that is followed by the usual key. */
static const char *next_start(const void *context, const char *from, const char *end) {
    const struct chrome_parts *parts = context;
    for (const char *at = from; at < end && (at = memchr(at, '{', (size_t)(end - at))); at++) {
        const char *before = at - 1;
        while (at - before < LOOK_BACK_BYTES && json_skip(before) == at)
            before--;
        if (*before == '}' && text_starts(json_skip(at + 1), parts->opening)) return at;
    }
    return NULL;
}

static bool has_room(const struct dict *dict) {
    return dict->count < MOST_LEARNT_KEYS && dict->bytes < MOST_LEARNT_BYTES;
}

static void note_thread(struct chrome_parts *parts, const struct chrome_event *event) {
    struct chrome_known *known = &parts->known;
    uint64_t key[2];
    if (!chrome_thread_key(event, key) || !has_room(&known->thread_keys)) return;
    uint32_t index = dict_find(&known->thread_keys, key, sizeof key),
             id = index == NO_ID ? chrome_thread(parts->chrome, event->pid, event->tid)
                                 : known->threads.at[index].id;
    const struct chrome_thread *thread = id == NO_ID ? NULL : &parts->chrome->threads.at[id];
    if (!thread || thread->lane == NO_ID || !thread->epochs.last) return;
    struct known_thread now = {id, thread->lane, thread->hosts,
                               parts->chrome->builder->trace->lanes.at[thread->lane].stream},
                        *entry = dict_value(&known->thread_keys, &known->threads, key, sizeof key);
    known->changes += entry && (entry->hosts != now.hosts || entry->stream != now.stream) && index != NO_ID;
    if (entry) *entry = now;
}

/* Gloo's spans need a visit, and so do those with the names of the profiler's own window. */
static void note_name(struct chrome_parts *parts, struct slice spelt) {
    struct builder *builder = parts->chrome->builder;
    struct chrome_known *known = &parts->known;
    struct slice name = json_unquote(spelt);
    if (!name.size || name.size >= MAX_NAME_BYTES || !has_room(&known->name_keys) ||
        memchr(name.at, '\\', name.size) || slice_starts(name, "c10d::") || slice_starts(name, "gloo:") ||
        kineto_is_window(&(struct chrome_event){.name = spelt}))
        return;
    uint32_t index = dict_find(&known->name_keys, spelt.at, spelt.size);
    if (index != NO_ID && known->names.at[index].kind != NO_ID) return;
    struct known_name now = {dict_find(&builder->trace->about.names->dict, name.at, name.size),
                             builder_known_kind(builder, name.at, name.size)},
                      *entry = now.id == NO_ID
                                   ? NULL
                                   : dict_value(&known->name_keys, &known->names, spelt.at, spelt.size);
    if (now.kind != NO_ID) now.meaning = kind_meaning(builder->trace, now.kind);
    if (now.kind != NO_ID) now.category = category_of(&builder->trace->kinds.at[now.kind]);
    known->changes += index != NO_ID && now.kind != NO_ID;
    if (entry) *entry = now;
}

static void visit(struct chrome_parts *parts, struct pending_visit *pending, const struct text_part *part,
                  uint32_t args_before) {
    struct chrome *chrome = parts->chrome;
    struct chrome_event *event = &pending->event;
    if (event->kept_args) event->kept_args += args_before;
    int64_t windows = chrome->windows;
    const char *problem = chrome_visit(chrome, event);
    if (problem)
        input_error_add(&chrome->progress.errors, part->offset + (pending->start - part->text.at), problem);
    if (problem || windows != chrome->windows || chrome->exported || chrome->builder->stopped ||
        event->ph.size != 3 || !strchr("XBstf", event->ph.at[1]))
        return;
    note_thread(parts, event);
    note_name(parts, event->name);
    if (strchr("stf", event->ph.at[1])) note_name(parts, event->cat);
}

static void take_notes(struct chrome *chrome, const struct chrome_parser *parser) {
    if (parser->resolved) epochs_add(&chrome->epochs, parser->span, parser->begins, parser->resolved);
    bool ok = vec_append(&chrome->forward, parser->forward.at, parser->forward.count) &&
              vec_append(&chrome->backward, parser->backward.at, parser->backward.count) &&
              vec_append(&chrome->calls, parser->calls.at, parser->calls.count);
    vec_each (work, &parser->work)
        ok = ok && (chrome->threads.at[work->thread].hosts ||
                    vec_push(&chrome->threads.at[work->thread].work, work->note));
    builder_check(chrome->builder, ok);
    chrome->progress.events += parser->resolved + (int64_t)parser->visits.count;
    chrome->progress.with_commas += parser->with_commas;
}

/* A part is parsed again if what it took for granted no longer holds. */
static void join(void *context, struct text_part *part) {
    struct chrome_parts *parts = context;
    struct chrome *chrome = parts->chrome;
    struct chrome_parser *parser = part->state;
    struct batch *batch = &part->part->batch;
    uint32_t first = parser->args.count ? texts_add_packed(chrome->builder->trace->about.names->members,
                                                           parser->args.at, parser->args.count)
                                        : 1;
    if (!first || (parser->resolved && (chrome->exported || !epochs_sole(&chrome->epochs)))) {
        batch_clear(batch);
        parser->ready = false;
        chrome_parse_part(parts, part);
    }
    batch->rebased_field = FIELD_ARGS;
    batch->rebase = parser->resolved ? first - 1 : 0;
    take_notes(chrome, parser);
    for (size_t i = 0, flows = 0, visits = 0; i < parser->pending.count && !chrome->builder->stopped; i++) {
        const struct pending_event *event = &parser->pending.at[i];
        uint32_t args = event->args ? event->args + first - 1 : 0;
        switch (event->phase) {
        case PENDING_VISIT: visit(parts, &parser->visits.at[visits++], part, first - 1); break;
        case PENDING_FLOW:
            chrome_add_flow(chrome, parser->flows.at[flows].event, parser->flows.at[flows].id), flows++;
            break;
        case 'X':
            builder_add(
                chrome->builder, chrome->threads.at[event->thread].lane,
                (int64_t[SPAN_FIELDS]){event->start_ns, event->duration_ns, event->kind, ORIGIN_WHOLE, args});
            break;
        default:
            chrome_begin_or_end(chrome, event->thread, event->phase == 'B', event->start_ns, event->kind, args);
        }
    }
}

/* Keys of a `size` of 0 are strings. What there is no memory for is simply not learnt. */
static void copy_new_keys(struct dict *copy, const struct dict *dict, size_t count, size_t size) {
    for (uint32_t id = copy->count; id < count && has_room(copy); id++)
        if (dict_add(copy, dict_key(dict, id), size ? size : strlen(dict_key(dict, id))) != id) return;
}

static void learn(void *context, void *state) {
    const struct chrome_parts *parts = context;
    const struct chrome *chrome = parts->chrome;
    struct chrome_parser *parser = state;
    struct chrome_known *own = &parser->known;
    const struct chrome_known *known = &parts->known;
    const struct epoch *epoch = epochs_sole(&chrome->epochs);
    const struct dict *shapes = &chrome->builder->trace->about.names->members->shapes;
    if (own->changes != known->changes) own->threads.count = own->names.count = 0;
    own->changes = known->changes;
    parser->ready = epoch && !chrome->exported && vec_extend(&parser->orders, known->threads.count) &&
                    (!known->threads.count || vec_append(&own->threads, known->threads.at + own->threads.count,
                                                         known->threads.count - own->threads.count)) &&
                    (!known->names.count || vec_append(&own->names, known->names.at + own->names.count,
                                                       known->names.count - own->names.count));
    if (!parser->ready) return;
    parser->origin_ns = epoch->origin_ns;
    parser->good = epoch_reach(epoch);
    parser->has_notes = chrome->forward.count + chrome->backward.count;
    parser->correlated = chrome->correlated;
    copy_new_keys(&own->thread_keys, &known->thread_keys, own->threads.count, sizeof parser->last_key);
    copy_new_keys(&own->name_keys, &known->name_keys, own->names.count, 0);
    copy_new_keys(&parser->shapes, shapes, shapes->count, 0);
}

/* A pipe's last event must show before the next has come, so pipes are left to the stream. */
void chrome_read_parts(void *context, struct source *source) {
    struct chrome_parts parts = {context};
    if (!source->regular) return;
    size_t size;
    const char *key = json_skip(source_peek(source, LOOK_BACK_BYTES, &size) + 1);
    if (*key != '"') return;
    memcpy(parts.opening, key, min_size((size_t)(json_string_end(key + 1) - key), MOST_OPENING_BYTES));
    text_parts_read(parts.chrome->load,
                    &(struct text_parser){sizeof(struct chrome_parser), next_start, chrome_parse_part, join,
                                          learn, chrome_parser_free},
                    (struct text_input){&(struct lines){.source = source}, &parts});
    chrome_known_free(&parts.known);
}
