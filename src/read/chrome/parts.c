#include "read/chrome/parts.h"

#include "base/json.h"
#include "base/text.h"
#include "read/chrome/autograd.h"
#include "read/chrome/events.h"
#include "read/chrome/kineto.h"
#include "read/chrome/layout.h"
#include "read/pieces.h"
#include "store/texts.h"

enum {
    SPAN_FIELDS = FIELD_EXTRA + 2,
    FIELD_ARGS = FIELD_EXTRA + 1,
    MOST_LEARNT_KEYS = 1 << 15,
    MOST_LEARNT_BYTES = 4 << 20,
    MOST_OPENING_BYTES = 16,
    RELEARN_EVENTS = 32
};

struct parser {
    struct chrome *chrome;
    struct chrome_progress *progress;
    char opening[MOST_OPENING_BYTES +
                 1]; /* the first key of an event, which those of objects inside it hardly have */
    /* What plain spans have taught: */
    struct dict threads, names;
    id_vec lanes, kinds;
};

struct left_event {
    struct chrome_event event;
    const char *start;
};

struct parser_state {
    struct dict threads, names, shapes; /* copies of the first of the hurry's and the trace's */
    id_vec lanes, kinds;
    bool ready, has_notes;
    struct layout layout;
    uint64_t last_key[2]; /* of the thread last looked up, */
    uint32_t last_thread; /* which it knows */

    int128 origin_ns;
    struct span good;    /* the times that are certain to be of the file's one clock */
    uint32_t piece;      /* counts them, */
    id_vec held_back;    /* and for each thread, the last in which a span of it was left */
    bool holds_all_back; /* one of a thread that cannot be told was */

    VEC(struct left_event) left;
    VEC(uint8_t) args;
    device_note_vec forward, backward;
    struct span span, begins;
    int64_t spans, with_commas;
};

/* A brace after "}," that is followed by the usual key. */
static const char *next_start(const void *context, const char *from, const char *end) {
    const struct parser *parser = context;
    for (const char *at = from; at < end && (at = memchr(at, '{', (size_t)(end - at))); at++) {
        const char *before = at - 1;
        while (at - before < PIECE_CONTEXT && json_skip(before) == at)
            before--;
        if (*before == '}' && text_starts(json_skip(at + 1), parser->opening)) return at;
    }
    return NULL;
}

/* Ids are told apart as they are written, so only bare numbers count: a thread that is spelt in two ways must
 * keep its order. */
static bool thread_key(const struct chrome_event *event, uint64_t key[2]) {
    key[0] = short_id(event->pid);
    key[1] = short_id(event->tid);
    return key[0] && key[1] && *event->pid.at != '"' && *event->tid.at != '"';
}

/* Whether chrome_visit would do no more than add it, and perhaps note it for autograd. */
static bool is_plain(const struct chrome_event *event) {
    static const struct chrome_thread HOST = {.hosts = true};
    return slice_is(event->ph, "\"X\"") && event->dur.at && event->name.at && !event->bound &&
           !kineto_may_concern(&HOST, event->cat) && !slice_is(event->cat, "\"critical path component\"");
}

static bool has_args(const struct chrome_event *event) {
    return event->args.size > 2 && *event->args.at == '{';
}

/* Returns 1 + their place among the piece's; 0 if their shape is not known. */
static uint32_t pack_args(struct parser_state *slot, struct slice args) {
    size_t place = slot->args.count;
    if (args.size > MAX_ARGS_BYTES || !vec_reserve(&slot->args, place + LONGEST_RECORD_BYTES)) return 0;
    slot->args.count +=
        texts_pack(&slot->shapes, (struct slice){args.at + 1, args.size - 2}, slot->args.at + place);
    return slot->args.count > place ? (uint32_t)place + 1 : 0;
}

static bool take_span(struct parser_state *slot, uint32_t lane, const struct chrome_event *event,
                      struct batch *batch) {
    uint32_t name = is_plain(event) ? dict_find(&slot->names, event->name.at, event->name.size) : NO_ID;
    int64_t stamp_ns, duration_ns;
    if (name == NO_ID || !json_number(event->dur, 3, &duration_ns) || duration_ns < 0 ||
        duration_ns > MAX_TIME_NS || !json_number(event->ts, 3, &stamp_ns) || !(stamp_ns | duration_ns) ||
        stamp_ns - slot->origin_ns < slot->good.start_ns || stamp_ns - slot->origin_ns > slot->good.end_ns)
        return false;
    struct span span = {(int64_t)(stamp_ns - slot->origin_ns),
                        (int64_t)(stamp_ns - slot->origin_ns) + duration_ns};
    uint32_t args = 0;
    if (has_args(event)) {
        bool noted = slice_is(event->cat, "\"cpu_op\"");
        size_t notes = slot->forward.count + slot->backward.count;
        if (!(args = pack_args(slot, event->args))) return false;
        batch->failed |= noted && !autograd_note(&slot->forward, &slot->backward, lane, event, span);
        if (!slot->has_notes &&
            slot->forward.count + slot->backward.count > notes) { /* the first changes what flows mean */
            slot->forward.count = slot->backward.count = 0;
            return false;
        }
    }
    int64_t *record = batch_record(batch, lane, SPAN_FIELDS);
    if (record)
        memcpy(record,
               (int64_t[SPAN_FIELDS]){span.start_ns, duration_ns, slot->kinds.at[name], ORIGIN_WHOLE, args},
               SPAN_FIELDS * sizeof *record);
    slot->span = span_union(slot->span, span);
    slot->begins = span_union(slot->begins, (struct span){span.start_ns, span.start_ns});
    slot->spans++;
    return true;
}

static uint32_t find_thread(struct parser_state *slot, const uint64_t key[2]) {
    if (key[0] == slot->last_key[0] && key[1] == slot->last_key[1]) return slot->last_thread;
    uint32_t thread = dict_find(&slot->threads, key, sizeof slot->last_key);
    if (thread == NO_ID) return NO_ID;
    memcpy(slot->last_key, key, sizeof slot->last_key);
    return slot->last_thread = thread;
}

/* Once a thread has a span that is left, its later ones are too, to keep their order. */
static bool take_event(struct parser_state *slot, const struct chrome_event *event, struct batch *batch) {
    uint64_t key[2];
    struct slice phase = json_unquote(event->ph);
    if (!slot->ready || slot->holds_all_back || phase.size != 1 ||
        (*phase.at != 'X' && *phase.at != 'B' && *phase.at != 'E'))
        return false;
    uint32_t thread = (slot->holds_all_back = !thread_key(event, key)) ? NO_ID : find_thread(slot, key);
    if (thread == NO_ID || slot->held_back.at[thread] == slot->piece) return false;
    if (take_span(slot, slot->lanes.at[thread], event, batch)) return true;
    slot->held_back.at[thread] = slot->piece;
    return false;
}

static size_t parse_piece(const void *context, void *state, struct slice text, struct batch *batch) {
    (void)context;
    struct parser_state *slot = state;
    slot->piece++;
    slot->left.count = slot->args.count = slot->forward.count = slot->backward.count = 0;
    slot->spans = slot->with_commas = 0;
    slot->span = slot->begins = NO_TIME;
    slot->holds_all_back = false;
    size_t misfits = 0;
    const char *at = text.at;
    for (struct left_event next; *at == '{'; at = json_skip(at)) {
        bool commas = false;
        next.start = at;
        if (!layout_parse(&slot->layout, &at, &next.event)) {
            if (!chrome_parse_event(&at, &next.event, &commas)) return (size_t)(next.start - text.at);
            if (!commas && next.event.dur.at && misfits++ % RELEARN_EVENTS == 0)
                layout_learn(&slot->layout, next.start, &next.event);
        }
        slot->with_commas += commas;
        if (take_event(slot, &next.event, batch)) continue;
        bool spans = slice_is(next.event.ph, "\"X\"") || slice_is(next.event.ph, "\"B\"") ||
                     slice_is(next.event.ph, "\"b\"");
        if (slot->ready && spans && has_args(&next.event))
            next.event.kept_args = pack_args(slot, next.event.args);
        batch->failed |= !vec_push(&slot->left, next);
    }
    return (size_t)(at - text.at);
}

static bool has_room(const struct dict *dict) {
    return dict->count < MOST_LEARNT_KEYS && dict->bytes < MOST_LEARNT_BYTES;
}

static void teach(struct dict *dict, id_vec *values, const void *key, size_t size, uint32_t value) {
    uint32_t *known = value != NO_ID && has_room(dict) ? dict_value(dict, values, key, size) : NULL;
    if (known) *known = value;
}

/* Of a span that has just been visited. */
static void note_lesson(struct parser *parser, const struct chrome_event *event) {
    struct chrome *chrome = parser->chrome;
    uint64_t key[2];
    if (chrome->exported || chrome->builder->stopped || !is_plain(event) || !thread_key(event, key)) return;
    uint32_t thread = dict_find(&parser->threads, key, sizeof key) == NO_ID
                          ? chrome_thread(chrome, event->pid, event->tid)
                          : NO_ID;
    if (thread != NO_ID && chrome->threads.at[thread].hosts && chrome->threads.at[thread].epochs.last)
        teach(&parser->threads, &parser->lanes, key, sizeof key, chrome->threads.at[thread].lane);
    struct slice name = json_unquote(event->name);
    if (name.size < MAX_NAME_BYTES && dict_find(&parser->names, event->name.at, event->name.size) == NO_ID &&
        !memchr(name.at, '\\', name.size) && !slice_starts(name, "c10d::") && !slice_starts(name, "gloo:"))
        teach(&parser->names, &parser->kinds, event->name.at, event->name.size,
              builder_known_kind(chrome->builder, name.at, name.size));
}

static void commit_piece(void *context, void *state, struct slice text, int64_t offset, struct batch *batch) {
    struct parser *parser = context;
    struct chrome *chrome = parser->chrome;
    struct parser_state *slot = state;
    uint32_t first = slot->args.count ? texts_add_packed(chrome->builder->trace->about.names->members,
                                                         slot->args.at, slot->args.count)
                                      : 1;
    if (!first || (slot->spans && (chrome->exported || !epochs_sole(&chrome->epochs)))) {
        batch_clear(batch);
        slot->ready = false;
        parse_piece(parser, slot, text, batch);
    }
    batch->rebased_field = FIELD_ARGS;
    batch->rebase = slot->spans ? first - 1 : 0;
    if (slot->spans) epochs_add(&chrome->epochs, slot->span, slot->begins, slot->spans);
    builder_check(chrome->builder, vec_append(&chrome->forward, slot->forward.at, slot->forward.count) &&
                                       vec_append(&chrome->backward, slot->backward.at, slot->backward.count));
    for (size_t i = 0; i < slot->left.count && !chrome->builder->stopped; i++) {
        struct left_event *left = &slot->left.at[i];
        if (left->event.kept_args) left->event.kept_args += first - 1;
        const char *problem = chrome_visit(chrome, &left->event);
        if (problem)
            input_error_add(&parser->progress->errors, offset + (left->start - text.at), problem);
        else
            note_lesson(parser, &left->event);
    }
    parser->progress->events += slot->spans + (int64_t)slot->left.count;
    parser->progress->with_commas += slot->with_commas;
}

/* Keys of a `size` of 0 are strings. What there is no memory for is simply not learnt. */
static void copy_new(struct dict *copy, id_vec *copied, const struct dict *dict, const id_vec *values,
                     size_t size) {
    for (uint32_t id = copy->count; id < dict->count && has_room(copy); id++) {
        const char *key = dict_key(dict, id);
        if ((values && !vec_extend(copied, (size_t)id + 1)) ||
            dict_add(copy, key, size ? size : strlen(key)) != id)
            return;
        if (values) copied->at[id] = values->at[id];
    }
}

static void learn(void *context, void *state) {
    const struct parser *parser = context;
    const struct chrome *chrome = parser->chrome;
    struct parser_state *slot = state;
    const struct epoch *epoch = epochs_sole(&chrome->epochs);
    if (!(slot->ready = epoch && !chrome->exported && vec_extend(&slot->held_back, parser->threads.count)))
        return;
    slot->origin_ns = epoch->origin_ns;
    slot->good = epoch_reach(epoch);
    slot->has_notes = chrome->forward.count + chrome->backward.count;
    copy_new(&slot->threads, &slot->lanes, &parser->threads, &parser->lanes, 2 * sizeof(uint64_t));
    copy_new(&slot->names, &slot->kinds, &parser->names, &parser->kinds, 0);
    copy_new(&slot->shapes, NULL, &chrome->builder->trace->about.names->members->shapes, NULL, 0);
}

static void finish_slot(void *context, void *state) {
    (void)context;
    struct parser_state *slot = state;
    dict_free(&slot->threads);
    dict_free(&slot->names);
    dict_free(&slot->shapes);
    vec_free(&slot->lanes);
    vec_free(&slot->kinds);
    vec_free(&slot->held_back);
    vec_free(&slot->left);
    vec_free(&slot->args);
    vec_free(&slot->forward);
    vec_free(&slot->backward);
}

/* A pipe's last event must show before the next has come, so pipes are left to the stream. */
void chrome_read_parts(void *context, struct source *source, struct chrome_progress *progress) {
    struct parser parser = {.chrome = context, .progress = progress};
    if (!source->regular) return;
    size_t size;
    const char *key = json_skip(source_peek(source, PIECE_CONTEXT, &size) + 1);
    if (*key != '"') return;
    memcpy(parser.opening, key, min_size((size_t)(json_string_end(key + 1) - key), MOST_OPENING_BYTES));
    pieces_read(parser.chrome->load, &(struct lines){.source = source},
                &(struct piece_parser){sizeof(struct parser_state), next_start, parse_piece, commit_piece,
                                       learn, finish_slot, &parser});
    dict_free(&parser.threads);
    dict_free(&parser.names);
    vec_free(&parser.lanes);
    vec_free(&parser.kinds);
}
