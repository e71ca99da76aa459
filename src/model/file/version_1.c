/* version_1.c - reads the directory of a version 1 file. It is one run of varints, with what later became the
 * sections in a fixed order, and with every edge, mark and counter value written out. Its blocks and index are
 * those of today. What it holds was concluded when it was written, and is taken as it stands. */
#include <math.h>

#include "base/text.h"
#include "model/file/sections.h"
#include "store/texts.h"

struct reader {
    struct lanes_file *file;
    struct codec *codec;
    struct fact_lists lists;
    int64_t last_ns;
    struct dict stored_names;
};

static int64_t number(struct reader *reader, int64_t low, int64_t high) {
    return code_number(reader->codec, 0, low, high);
}

static uint32_t id_below(struct reader *reader, size_t count) {
    return (uint32_t)number(reader, 0, (int64_t)count - 1);
}

static uint32_t lane_id(struct reader *reader) {
    return id_below(reader, reader->file->trace->lanes.count);
}

/* Each counts from the one before. */
static int64_t next_time(struct reader *reader) {
    return reader->last_ns +=
           number(reader, -STORED_TIME_NS - reader->last_ns, STORED_TIME_NS - reader->last_ns);
}

/* Goes round as often as the count that comes next says. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declarator */
#define each_stored(left, reader, most)                                                                        \
    for (size_t left = code_count((reader)->codec, 0, most); (left) && !codec_failed((reader)->codec); (left)--)

static void keep(struct reader *reader, bool kept) {
    reader->codec->short_of_memory |= !kept;
}

/* The first name is the whole path of the first input, and others hold that folder too. They lose it here, and
 * keep their ids. */
static void read_names(struct reader *reader, struct about *about) {
    code_dict(reader->codec, &reader->stored_names);
    const char *first = reader->stored_names.count ? dict_key(&reader->stored_names, 0) : "";
    keep(reader, about_name_inputs(about, &first, 1));
    for (uint32_t id = 0; id < reader->stored_names.count && !codec_failed(reader->codec); id++) {
        const char *stored = dict_key(&reader->stored_names, id);
        size_t size = strlen(stored);
        char *name = malloc(size + 16);
        if (name) short_paths_apply(&about->names->short_paths, memcpy(name, stored, size + 1));
        if (name && strlen(name) < size) snprintf(name, 16, "\1%u", id);
        uint32_t given = name ? dict_add(&about->names->dict, name, strlen(name)) : NO_ID;
        keep(reader, given != NO_ID);
        reader->codec->damaged |= given != id;
        free(name);
    }
}

/* A mark or a message may truly have such a name. */
static uint32_t name_id(struct reader *reader) {
    uint32_t stored = id_below(reader, reader->stored_names.count);
    const char *name = codec_failed(reader->codec) ? "" : dict_key(&reader->stored_names, stored);
    uint32_t id = dict_add(&reader->file->about->names->dict, name, strlen(name));
    keep(reader, id != NO_ID);
    return id;
}

static void read_remarks(struct reader *reader, bool (*add)(struct about *about, const char *text)) {
    each_stored (left, reader, SIZE_MAX) {
        size_t size = 0;
        const char *bytes = code_bytes(reader->codec, NULL, &size);
        char *text = strndup(bytes, size);
        keep(reader, text && add(reader->file->about, text));
        free(text);
    }
}

static void read_description(struct reader *reader) {
    struct codec *codec = reader->codec;
    struct trace *trace = reader->file->trace;
    struct unpacked *unpacked = reader->file->unpacked;
    code_run(reader->file);
    code_each (kind, codec, &trace->kinds, MAX_KINDS) {
        code_text(codec, &kind->name);
        code_optional_text(codec, &kind->short_name);
        code_meaning(codec, &kind->meaning);
    }
    code_each (group, codec, &trace->groups, MAX_LANES)
        code_group(codec, group, trace->groups.count);
    code_each (stored, codec, &unpacked->schemas, MAX_LANES)
        code_schema(codec, stored);
    code_each (lane, codec, &trace->lanes, MAX_LANES) {
        uint32_t schema = id_below(reader, unpacked->schemas.count);
        if (!codec->damaged) lane->schema = &unpacked->schemas.at[schema].schema;
        code_text(codec, &lane->name);
        code_text(codec, &lane->title);
        code_lane_place(codec, lane, trace->groups.count);
    }
    allocate_lanes(reader->file);
    for (uint32_t lane = 0; lane < trace->lanes.count && !codec_failed(codec); lane++) {
        code_lane_rows(reader->file, lane);
        code_lane_totals(reader->file, lane);
    }
}

static struct edge_end read_end(struct reader *reader) {
    struct edge_end end = {.time_ns = next_time(reader)};
    end.anchor_ns = next_time(reader);
    id_below(reader, reader->file->trace->groups.count); /* the lane's */
    end.lane = lane_id(reader);
    return end;
}

static void add_edge(struct reader *reader, struct edge edge) {
    if (!codec_failed(reader->codec)) keep(reader, fact_lists_add_edge(&reader->lists, &edge));
}

static void read_messages(struct reader *reader) {
    each_stored (left, reader, NO_ID) {
        struct edge edge = {.type = EDGE_MESSAGE, .from = read_end(reader)};
        edge.to = read_end(reader);
        edge.bytes = number(reader, INT64_MIN, INT64_MAX);
        edge.tag = number(reader, INT64_MIN, INT64_MAX);
        edge.name = name_id(reader);
        add_edge(reader, edge);
    }
    each_stored (left, reader, NO_ID) {
        struct edge_end send = read_end(reader);
        add_edge(reader, (struct edge){EDGE_UNANSWERED, send, send,
                                       .peer = id_below(reader, reader->file->trace->groups.count)});
    }
    size_t count = code_count(reader->codec, 0, NO_ID);
    for (size_t i = 0; i < count && !codec_failed(reader->codec); i++) {
        int64_t start_ns = next_time(reader), end_ns = next_time(reader), operation = id_below(reader, count);
        uint32_t lane = lane_id(reader);
        struct edge edge = edge_between(EDGE_COLLECTIVE, lane_id(reader), start_ns, lane, end_ns);
        edge.operation = operation;
        edge.flow = id_below(reader, FLOW_UNKNOWN + 1);
        edge.root = number(reader, 0, 1);
        edge.blocking = number(reader, 0, 1);
        edge.inferred = number(reader, 0, 1);
        add_edge(reader, edge);
    }
}

static void read_waits(struct reader *reader) {
    each_stored (left, reader, NO_ID) {
        int64_t time_ns = next_time(reader), object = number(reader, INT64_MIN, INT64_MAX);
        uint32_t lane = lane_id(reader);
        add_edge(reader, edge_on_object(EDGE_OBJECT + id_below(reader, EDGE_WAKE + 1 - EDGE_OBJECT), lane,
                                        time_ns, object));
    }
    each_stored (left, reader, NO_ID) {
        int64_t from_ns = next_time(reader), to_ns = next_time(reader),
                stall_ns = number(reader, -STORED_TIME_NS, STORED_TIME_NS);
        uint32_t from = lane_id(reader), to = lane_id(reader);
        struct edge edge = edge_between(EDGE_LAUNCH + id_below(reader, EDGE_RETURN + 1 - EDGE_LAUNCH), from,
                                        from_ns, to, to_ns);
        edge.stall_ns = stall_ns;
        add_edge(reader, edge);
    }
}

static void read_marks_and_counters(struct reader *reader) {
    struct codec *codec = reader->codec;
    for (uint32_t lane = 0, lanes = (uint32_t)code_count(codec, 0, reader->file->trace->lanes.count);
         lane < lanes; lane++)
        each_stored (left, reader, SIZE_MAX) {
            int64_t time_ns = next_time(reader), name = name_id(reader);
            keep(reader,
                 fact_lists_add(&reader->lists, LANE_MARKS, lane, (int64_t[MAX_FIELDS]){time_ns, name}));
        }
    each_stored (left, reader, NO_ID) {
        struct counter counter = {NULL};
        code_text(codec, &counter.name);
        counter.group = id_below(reader, reader->file->trace->groups.count);
        counter.bytes = number(reader, 0, 1);
        keep(reader, fact_lists_add_counter(&reader->lists, counter));
        each_stored (values, reader, SIZE_MAX) {
            int64_t time_ns = next_time(reader);
            double value = 0;
            code_real(codec, &value);
            codec->damaged |= !isfinite(value);
            keep(reader, record_list_add(&vec_last(&reader->lists.values),
                                         (int64_t[MAX_FIELDS]){time_ns, field_of_real(value)}));
        }
    }
}

void read_version_1(struct lanes_file *file) {
    struct reader reader = {file, &file->codec};
    struct codec *codec = &file->codec;
    read_names(&reader, file->about);
    code_text(codec, &file->about->format);
    code_text(codec, &file->about->title);
    read_remarks(&reader, about_warn);
    read_remarks(&reader, about_note);
    CODE_FLAG(codec, file->about->incomplete);
    if (number(&reader, 0, 1)) {
        keep(&reader, (file->profile = profile_create()));
        if (file->profile) code_profile(codec, file->profile);
    } else {
        code_dict(codec, &file->about->names->members->shapes);
        code_args(file);
        read_description(&reader);
        read_messages(&reader);
        read_waits(&reader);
        code_stretches(codec, &reader.lists.unrecorded, file->trace->groups.count);
        read_marks_and_counters(&reader);
        keep(&reader, codec_failed(codec) || trace_take_facts(file->trace, &reader.lists));
    }
    fact_lists_free(&reader.lists);
    dict_free(&reader.stored_names);
}
