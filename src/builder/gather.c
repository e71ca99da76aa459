#include "builder/gather.h"

#include "base/bounds.h"
#include "builder/sharing.h"
#include "builder/snapshot.h"
#include "builder/stacker.h"
#include "model/facts/edge_records.h"
#include "model/facts/marks.h"
#include "model/file/description.h"
#include "model/share.h"
#include "model/storage.h"
#include "store/texts.h"

struct ordered_offset {
    int64_t ordinal;
    size_t offset;
};

typedef VEC(struct ordered_offset) ordered_offset_vec;

/* Each loader sends what it made at each position, and then a closing description with the rest. The first
 * loader makes all of it again, in a fresh builder and in the order of the turns, and answers with the numbers
 * that kinds, names and shapes have got there. */

struct heading {
    int64_t ordinal;
    size_t size; /* of the description that follows */
    uint32_t loader, first_kind;
};

#define CLOSING INT64_MAX

struct sender {
    struct builder *builder;
    const struct trace *own;
    struct codec codec;
    id_vec names; /* those that events bear */
};

static size_t begin_letter(struct sender *sender, struct heading heading) {
    sender->codec.short_of_memory |=
        !vec_append(&sender->codec.written, (const uint8_t *)&heading, sizeof heading);
    return sender->codec.written.count;
}

static void end_letter(struct sender *sender, size_t start) {
    size_t size = sender->codec.written.count - start;
    if (!codec_failed(&sender->codec))
        memcpy(sender->codec.written.at + start - sizeof(struct heading) + offsetof(struct heading, size),
               &size, sizeof size);
}

static void put(struct codec *codec, int64_t number) {
    code_number(codec, number, INT64_MIN, INT64_MAX);
}

static int64_t take(struct codec *codec) {
    return code_number(codec, 0, INT64_MIN, INT64_MAX);
}

static void put_texts(struct codec *codec, const text_vec *texts, size_t first, size_t end) {
    put(codec, (int64_t)(end - first));
    for (size_t i = first; i < end; i++)
        code_text(codec, &texts->at[i]);
}

static void put_lane(struct sender *sender, uint32_t id, bool first) {
    struct codec *codec = &sender->codec;
    struct lane lane = sender->own->lanes.at[id];
    bool new_schema = first || lane.schema != sender->own->lanes.at[id - 1].schema;
    put(codec, new_schema);
    if (new_schema) code_schema(codec, &(struct stored_schema){*lane.schema});
    lane.group = sender->builder->share->groups.at[lane.group];
    code_lane(codec, &lane, NO_ID);
}

static void put_position(struct sender *sender, struct position position, struct position end) {
    struct codec *codec = &sender->codec;
    const struct trace *own = sender->own;
    const struct builder *builder = sender->builder;
    size_t start = begin_letter(
        sender, (struct heading){position.ordinal, 0, share_loader(builder), (uint32_t)position.kinds});
    put(codec, (int64_t)(end.kinds - position.kinds));
    for (size_t id = position.kinds; id < end.kinds; id++)
        code_kind(codec, &own->kinds.at[id]);
    if (share_loader(builder))
        position.groups = min_size(max_size(position.groups, builder->common_groups), end.groups);
    put(codec, (int64_t)(end.groups - position.groups));
    for (size_t id = position.groups; id < end.groups; id++) {
        struct group group = own->groups.at[id];
        group.owner = builder->share->groups.at[group.owner];
        code_group(codec, &group, NO_ID);
        put(codec, group.cores);
    }
    put(codec, (int64_t)(end.lanes - position.lanes));
    for (size_t id = position.lanes; id < end.lanes; id++)
        put_lane(sender, (uint32_t)id, id == position.lanes);
    put_texts(codec, &own->about.warnings, position.warnings, end.warnings);
    put_texts(codec, &own->about.notes, position.notes, end.notes);
    end_letter(sender, start);
}

/* Until the answer has come, the share's `names` only marks those that are sent. */
static void put_names(struct sender *sender) {
    id_vec *marks = &sender->builder->share->names;
    if (!builder_check(sender->builder, vec_extend(marks, sender->own->about.names->dict.count))) return;
    struct edge message;
    for (size_t id = 0; id < message_count(sender->own); id++)
        if (stored_edge(sender->own, MESSAGE_EDGES, id, &message)) marks->at[message.name] = 1;
    struct mark mark;
    for (uint32_t lane = 0; lane < sender->own->lanes.count; lane++)
        for (size_t i = 0; i < mark_count(sender->own, lane); i++)
            if (mark_at(sender->own, lane, i, &mark)) marks->at[mark.name] = 1;
    for (uint32_t id = 0; id < marks->count; id++)
        sender->codec.short_of_memory |= marks->at[id] && !vec_push(&sender->names, id);
    put(&sender->codec, (int64_t)sender->names.count);
    vec_each (name, &sender->names)
        code_text(&sender->codec, &(const char *){trace_name(sender->own, *name)});
}

static void put_closing(struct sender *sender) {
    struct codec *codec = &sender->codec;
    const struct trace *own = sender->own;
    const struct facts *facts = facts_of(own);
    size_t start = begin_letter(sender, (struct heading){CLOSING, 0, share_loader(sender->builder)});
    put(codec, own->about.incomplete);
    for (size_t id = 0; id < own->groups.count; id++) {
        span_vec unrecorded = id < facts->unrecorded.count ? facts->unrecorded.at[id] : (span_vec){0};
        if (!unrecorded.count && !span_exists(own->groups.at[id].stated)) continue;
        put(codec, 1 + (int64_t)sender->builder->share->groups.at[id]);
        code_span(codec, &own->groups.at[id].stated);
        put(codec, (int64_t)unrecorded.count);
        vec_each (stretch, &unrecorded) {
            put(codec, stretch->start_ns);
            put(codec, stretch->end_ns);
        }
    }
    put(codec, 0);
    put_names(sender);
    code_dict(codec, &own->about.names->members->shapes);
    end_letter(sender, start);
}

struct receiver {
    struct builder builder;
    struct share *share;
    struct codec codec;
    struct heading heading;
    VEC(id_vec) answers; /* for each loader: the numbers of its kinds, names and shapes */
    struct dict remarks;
    id_vec remarkers; /* 1 + the loader that made each first */
};

static void answer(struct receiver *receiver, size_t index, uint32_t number) {
    id_vec *numbers = &receiver->answers.at[receiver->heading.loader];
    if (builder_check(&receiver->builder, number != NO_ID && vec_extend(numbers, index + 1)))
        numbers->at[index] = number;
}

/* Its texts are the whole's own, so those that are equal have one address. */
static const struct schema *take_schema(struct receiver *receiver) {
    struct stored_schema schema, *kept;
    memset(&schema, 0, sizeof schema);
    code_schema(&receiver->codec, &schema);
    vec_each (known, &receiver->share->schemas) {
        schema.schema.salient = (kept = *known)->salient;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): both were zeroed */
        if (!memcmp(kept, &schema, sizeof schema)) return &kept->schema;
    }
    if (!builder_check(&receiver->builder,
                       (kept = malloc(sizeof *kept)) && vec_push(&receiver->share->schemas, kept))) {
        free(kept);
        return NULL;
    }
    schema.schema.salient = kept->salient;
    return &((struct stored_schema *)memcpy(kept, &schema, sizeof schema))->schema;
}

static void take_lanes(struct receiver *receiver) {
    struct builder *builder = &receiver->builder;
    struct lane lane = {.schema = NULL};
    for (int64_t left = take(&receiver->codec); left-- && !builder->stopped;) {
        lane = (struct lane){.schema = take(&receiver->codec) ? take_schema(receiver) : lane.schema};
        code_lane(&receiver->codec, &lane, NO_ID);
        uint32_t id = builder_lane(builder, lane.group, lane.name, lane.order, lane.role, lane.schema);
        if (id == NO_ID) return;
        builder->trace->lanes.at[id] = lane;
        builder->stackers.at[id]->crossed = lane.crossed;
    }
}

static void take_remarks(struct receiver *receiver, text_vec *remarks) {
    for (int64_t left = take(&receiver->codec); left--;) {
        const char *text = NULL;
        code_text(&receiver->codec, &text);
        uint32_t *remarker =
            dict_value(&receiver->remarks, &receiver->remarkers, (const void *)&text, sizeof text);
        if (remarker && !*remarker) *remarker = 1 + receiver->heading.loader;
        builder_check(&receiver->builder,
                      remarker && (*remarker != 1 + receiver->heading.loader || vec_push(remarks, text)));
    }
}

static void take_turn(struct receiver *receiver) {
    struct builder *builder = &receiver->builder;
    struct codec *codec = &receiver->codec;
    for (size_t i = 0, count = (size_t)take(codec); i < count; i++) {
        struct kind kind = {NULL};
        code_kind(codec, &kind);
        size_t known = builder->trace->kinds.count;
        uint32_t id = builder_kind(builder, kind.name, strlen(kind.name), kind.meaning);
        if (id == known) builder->trace->kinds.at[id] = kind;
        answer(receiver, receiver->heading.first_kind + i, id);
    }
    for (int64_t left = take(codec); left--;) {
        struct group group = {NULL};
        code_group(codec, &group, NO_ID);
        group.cores = take(codec);
        uint32_t id = builder_group(builder, group.name, group.order, group.process);
        if (id != NO_ID) builder->trace->groups.at[id] = group;
    }
    take_lanes(receiver);
    if (builder->stopped) return;
    take_remarks(receiver, &builder->trace->about.warnings);
    take_remarks(receiver, &builder->trace->about.notes);
}

static void take_keys(struct receiver *receiver, struct dict *dict) {
    for (int64_t left = take(&receiver->codec); left--;) {
        size_t size = 0;
        const char *key = code_bytes(&receiver->codec, NULL, &size);
        answer(receiver, receiver->answers.at[receiver->heading.loader].count, dict_add(dict, key, size));
    }
}

static void take_closing(struct receiver *receiver) {
    struct builder *builder = &receiver->builder;
    struct codec *codec = &receiver->codec;
    builder->trace->about.incomplete |= take(codec) != 0;
    for (int64_t group; (group = take(codec) - 1) >= 0;) {
        struct span stated = NO_TIME;
        code_span(codec, &stated);
        builder->trace->groups.at[group].stated = span_union(builder->trace->groups.at[group].stated, stated);
        for (int64_t left = take(codec); left--;) {
            int64_t start_ns = take(codec);
            builder_unrecorded(builder, (uint32_t)group, (struct span){start_ns, take(codec)});
        }
    }
    take_keys(receiver, &builder->trace->about.names->dict);
    take_keys(receiver, &builder->trace->about.names->members->shapes);
}

static void take_letters(struct receiver *receiver, const uint8_t *descriptions, size_t size) {
    ordered_offset_vec order = {0};
    for (size_t at = 0; at < size; at += sizeof receiver->heading + receiver->heading.size) {
        memcpy(&receiver->heading, descriptions + at, sizeof receiver->heading);
        builder_check(&receiver->builder,
                      vec_push(&order, (struct ordered_offset){receiver->heading.ordinal, at}));
    }
    builder_check(&receiver->builder, sort_pairs(order.at, order.count));
    for (size_t i = 0; i < order.count && !receiver->builder.stopped; i++) {
        memcpy(&receiver->heading, descriptions + order.at[i].offset, sizeof receiver->heading);
        receiver->codec.at = descriptions + order.at[i].offset + sizeof receiver->heading;
        receiver->codec.end = receiver->codec.at + receiver->heading.size;
        (receiver->heading.ordinal == CLOSING ? take_closing : take_turn)(receiver);
        builder_check(&receiver->builder, !codec_failed(&receiver->codec));
    }
    vec_free(&order);
}

/* Names keep the order in which the first loader met them, since reports list equals by it. */
static bool copy_figures(struct trace *whole, const struct trace *own) {
    for (uint32_t id = 0; id < own->about.names->dict.count; id++)
        if (!about_keep(&whole->about, trace_name(own, id))) return false;
    whole->about.format = own->about.format;
    whole->about.title = own->about.title;
    whole->step = own->step;
    whole->clocks = own->clocks;
    whole->absent_ranks = own->absent_ranks;
    whole->timeless = own->timeless;
    whole->unrecorded_hint = own->unrecorded_hint;
    whole->time_writer = own->time_writer;
    whole->threads_come_and_go = own->threads_come_and_go;
    whole->opens_at_zero = own->opens_at_zero;
    return vec_copy(&whole->facts, &own->facts) && vec_copy(&whole->tallies, &own->tallies) &&
           vec_copy(&whole->unmatched, &own->unmatched) && vec_copy(&whole->steps, &own->steps);
}

/* On the first loader. Each answer begins with the whole's counts. */
static void make_whole(const struct sender *sender, const uint8_t *descriptions, size_t size,
                       struct exchange *answers) {
    struct share *share = sender->builder->share;
    struct receiver receiver = {.share = share};
    struct builder *builder = &receiver.builder;
    if (!builder_check(sender->builder, builder_init(builder))) return;
    receiver.codec = (struct codec){.reading = true, .about = &builder->trace->about};
    if (builder_check(builder, vec_extend(&receiver.answers, share->communicator->size) &&
                                   copy_figures(builder->trace, sender->own)))
        take_letters(&receiver, descriptions, size);
    const struct trace *whole = builder->stopped ? NULL : (share->merged = builder_finish(builder));
    if (builder->stopped) builder_stop(sender->builder, builder->stopped);
    for (unsigned loader = 0; builder_check(sender->builder, whole) && loader < share->communicator->size;
         loader++) {
        struct share_counts counts = {(uint32_t)whole->lanes.count, (uint32_t)whole->groups.count,
                                      (uint32_t)whole->kinds.count, whole->about.names->dict.count};
        exchange_add(answers, loader, &counts, sizeof counts);
        exchange_add(answers, loader, receiver.answers.at[loader].at,
                     receiver.answers.at[loader].count * sizeof(uint32_t));
    }
    vec_each (numbers, &receiver.answers)
        vec_free(numbers);
    vec_free(&receiver.answers);
    dict_free(&receiver.remarks);
    vec_free(&receiver.remarkers);
    builder_free(builder);
}

static bool take_answer(const struct sender *sender, const uint32_t *numbers) {
    struct share *share = sender->builder->share;
    memcpy(&share->merged_counts, numbers, sizeof share->merged_counts);
    const uint32_t *kinds = numbers + sizeof share->merged_counts / sizeof *numbers,
                   *names = kinds + sender->own->kinds.count;
    for (size_t i = 0; i < sender->names.count; i++)
        share->names.at[sender->names.at[i]] = names[i];
    return vec_append(&share->kinds, kinds, sender->own->kinds.count) &&
           vec_append(&share->shapes, names + sender->names.count,
                      sender->own->about.names->members->shapes.count);
}

bool share_gather(struct builder *builder, const struct trace *own) {
    struct sender sender = {builder, own};
    struct exchange answers = {0};
    share_number_lanes(builder);
    for (size_t i = 0; i < builder->positions.count && !builder->stopped; i++)
        put_position(&sender, builder->positions.at[i], share_position_end(builder, own, i));
    if (!builder->stopped) put_closing(&sender);
    if (sender.codec.damaged)
        builder_stop(builder, "the input has a value that is past what the format can hold");
    builder_check(builder, !codec_failed(&sender.codec));
    SHARE_WITH_FIRST(builder, &sender.codec.written);
    if (!builder->stopped && !share_loader(builder))
        make_whole(&sender, sender.codec.written.at, sender.codec.written.count, &answers);
    codec_free(&sender.codec);
    size_t count;
    uint32_t *numbers = share_exchange(builder, &answers, sizeof *numbers, &count);
    if (numbers) builder_check(builder, take_answer(&sender, numbers));
    free(numbers);
    vec_free(&sender.names);
    return !builder->stopped;
}
