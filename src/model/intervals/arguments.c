#include "model/intervals/arguments.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/bounds.h"
#include "base/json.h"
#include "base/text.h"
#include "store/texts.h"

/* A COLUMN_MEMBERS, in braces and padded for the scanner. */
struct object {
    bool cut;
    char text[MAX_ARGS_BYTES + 8 + TEXT_PADDING];
};

struct string {
    char text[MAX_ARGS_BYTES + 16];
};

static void copy(struct string *string, struct slice text) {
    snprintf(string->text, sizeof string->text, "%.*s", (int)text.size, text.at);
}

static void decode(struct string *string, struct slice text) {
    char decoded[sizeof string->text - 1];
    copy(string, json_decode(text, decoded, sizeof decoded));
}

/* Whether it is a number, true, false or null as JSON spells them. */
static bool is_literal(struct slice value) {
    if (slice_is(value, "true") || slice_is(value, "false") || slice_is(value, "null")) return true;
    const char *at = value.at + (*value.at == '-');
    size_t digits = scan_count_digits(at);
    if (!digits || (*at == '0' && digits > 1)) return false;
    at += digits;
    if (*at == '.' && is_digit(at[1])) at += 1 + scan_count_digits(at + 1);
    size_t lead = *at != 'e' && *at != 'E' ? 0 : at[1] == '-' || at[1] == '+' ? 2 : 1;
    if (lead && is_digit(at[lead])) at += lead + scan_count_digits(at + lead);
    return at == value.at + value.size;
}

static bool next_whole_member(const struct object *object, const char **at, struct slice *key,
                              struct slice *value) {
    return json_next_member(at, key, value) && (!object->cut || strcmp(*at, "}"));
}

static bool comes_again(const struct object *object, const char *at, struct slice wanted) {
    struct slice key, value;
    while (next_whole_member(object, &at, &key, &value))
        if (slice_equal(key, wanted)) return true;
    return false;
}

static void visit_members(const struct trace *trace, uint32_t members, void (*visit)(void *, struct argument),
                          void *context) {
    struct object object;
    size_t size = texts_read(trace->about.names->members, members, object.text + 1);
    object.cut = size > MAX_ARGS_BYTES;
    object.text[0] = '{';
    object.text[size + 1] = '}';
    memset(object.text + size + 2, 0, TEXT_PADDING);
    struct slice key, value;
    const char *at = object.text;
    const char *rest = at + 1;
    struct string name, spelt;
    for (; next_whole_member(&object, &at, &key, &value); rest = at) {
        if (comes_again(&object, at, key)) continue;
        decode(&name, key);
        (*value.at == '"' ? decode : copy)(&spelt, json_unquote(value));
        visit(context, (struct argument){name.text, spelt.text, is_literal(value)});
    }
    bool unread = *at != '}';
    rest = json_skip(rest);
    if (object.cut && json_key(&rest, &key) && strlen(rest) > strlen("\"...}")) {
        decode(&name, key);
        (*rest == '"' ? decode : copy)(&spelt,
                                       slice_from((struct slice){rest, strlen(rest) - 1}, *rest == '"'));
        visit(context, (struct argument){name.text, spelt.text, false});
    }
    if (object.cut || unread) visit(context, (struct argument){"...", "the rest was not kept", false});
}

void arguments_visit(const struct trace *trace, const struct item *item, void (*visit)(void *, struct argument),
                     void *context) {
    const struct schema *schema = trace->lanes.at[item->lane].schema;
    for (size_t i = 0; i < schema->count; i++) {
        struct column column = schema->columns[i];
        int64_t value = item->values[i];
        if (!column_applies(column.type, value)) continue;
        if (column.type == COLUMN_MEMBERS)
            visit_members(trace, (uint32_t)value, visit, context);
        else if (column_is_text(column.type))
            visit(context, (struct argument){column.label, trace_name(trace, (uint32_t)value - 1), false});
        else
            visit(context, (struct argument){column.label, label_printf("%" PRId64, value).text, true});
    }
}

static void note_time_out(void *context, struct argument argument) {
    static const char *const RESULTS[] = {"110", "0x6e", "ETIMEDOUT", "-1"};
    for (size_t i = 0; !strcmp(argument.name, "retval") && i < COUNT_OF(RESULTS); i++)
        *(bool *)context |= !strcmp(argument.value, RESULTS[i]);
}

bool item_timed_out(const struct trace *trace, const struct item *item) {
    bool timed_out = false;
    arguments_visit(trace, item, note_time_out, &timed_out);
    return timed_out;
}

static int plain(char c) {
    return c == ' ' ? '_' : tolower((unsigned char)c);
}

bool argument_is_named(struct argument argument, const char *key) {
    const char *name = argument.name;
    for (; *key && plain(*key) == plain(*name); key++)
        name++;
    return !*key && !*name;
}
