#include "read/perfetto/annotations.h"

#include <inttypes.h>
#include <math.h>

#include "read/perfetto/sequences.h"

enum { DEEPEST = 16 };

struct writing {
    struct perfetto *perfetto;
    const struct sequence *sequence;
};

static void put(const struct writing *writing, const char *text) {
    builder_check(writing->perfetto->builder, vec_append(&writing->perfetto->members, text, strlen(text)));
}

static void put_string(const struct writing *writing, struct slice text) {
    put(writing, "\"");
    for (size_t i = 0, plain = 0; i <= min_size(text.size, MAX_ARGS_BYTES); i++) {
        bool ends = i == min_size(text.size, MAX_ARGS_BYTES);
        if (!ends && (uint8_t)text.at[i] >= ' ' && text.at[i] != '"' && text.at[i] != '\\') continue;
        builder_check(writing->perfetto->builder,
                      vec_append(&writing->perfetto->members, text.at + plain, i - plain));
        put(writing, ends ? "\"" : label_printf("\\u%04x", text.at[i]).text);
        plain = i + 1;
    }
}

static struct slice interned_text(const struct writing *writing, enum interned_sort sort, uint64_t id) {
    const struct interned *entry = sequence_interned(writing->perfetto, writing->sequence, sort, id);
    return slice_of(entry ? entry->text : "?");
}

static void put_separator(const struct writing *writing) {
    const char_vec *members = &writing->perfetto->members;
    if (members->count && !strchr("{[", vec_last(members))) put(writing, ",");
}

/* False if the field is no plain value. */
static bool put_plain(const struct writing *writing, struct wire_field field) {
    switch (field.number) {
    case 2: put(writing, field.value ? "true" : "false"); break;
    case 3: put(writing, label_printf("%" PRIu64, field.value).text); break;
    case 4: put(writing, label_printf("%" PRId64, (int64_t)field.value).text); break;
    case 5:
        put(writing,
            label_printf(isfinite(wire_double(field.value)) ? "%.15g" : "\"%g\"", wire_double(field.value))
                .text);
        break;
    case 7: put(writing, label_printf("\"0x%" PRIx64 "\"", field.value).text); break;
    case 6:
    case 9: put_string(writing, field.bytes); break;
    case 17: put_string(writing, interned_text(writing, ARGUMENT_TEXT, field.value)); break;
    default: return false;
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): up to DEEPEST */
static void put_annotation(const struct writing *writing, struct slice annotation, bool named, int depth) {
    enum { ENTRY = 11, ELEMENT = 12 };
    put_separator(writing);
    if (named) {
        struct wire_field name = wire_find(annotation, 10);
        put_string(writing, name.number
                                ? name.bytes
                                : interned_text(writing, ARGUMENT_NAME, wire_find(annotation, 1).value));
        put(writing, ":");
    }
    uint64_t inner = 0;
    each_field(field, annotation) {
        if (!inner && put_plain(writing, field)) return;
        if ((field.number != ENTRY && field.number != ELEMENT) || (inner && inner != field.number) ||
            depth == DEEPEST || writing->perfetto->members.count > MAX_ARGS_BYTES)
            continue;
        if (!inner) put(writing, field.number == ENTRY ? "{" : "[");
        put_annotation(writing, field.bytes, (inner = field.number) == ENTRY, depth + 1);
    }
    put(writing, inner == ENTRY ? "}" : inner ? "]" : "null");
}

static void put_place(const struct writing *writing, const char *name, struct slice text) {
    put_separator(writing);
    put(writing, name);
    put_string(writing, text);
}

uint32_t annotations_keep(struct perfetto *perfetto, const struct sequence *sequence, struct slice event) {
    static const char PADDING[TEXT_PADDING];
    const struct writing *writing = &(struct writing){perfetto, sequence};
    perfetto->members.count = 0;
    each_field(field, event) {
        if (field.number == 4) put_annotation(writing, field.bytes, true, 0);
        if (field.number == 5)
            put_place(writing, "\"posted_from\":",
                      interned_text(writing, SOURCE_LOCATION, wire_find(field.bytes, 1).value));
        if (field.number == 33)
            put_place(writing, "\"source\":", slice_of(source_location_text(perfetto, field.bytes)));
        if (field.number == 34)
            put_place(writing, "\"source\":", interned_text(writing, SOURCE_LOCATION, field.value));
    }
    size_t size = perfetto->members.count;
    return size && builder_check(perfetto->builder, vec_append(&perfetto->members, PADDING, sizeof PADDING))
               ? builder_members(perfetto->builder, perfetto->members.at, size)
               : 0;
}
