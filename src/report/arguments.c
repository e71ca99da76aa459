#include "report/arguments.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "base/text.h"
#include "read/chrome/json.h"

/* A COLUMN_MEMBERS, in braces and padded for the scanner. */
struct object {
    bool cut;
    char text[MAX_ARGS_BYTES + 8 + SOURCE_PADDING];
};

struct arguments {
    FILE *out;
    bool any;
};

static void write_decoded(FILE *out, struct slice text) {
    char decoded[MAX_ARGS_BYTES + 16], ended[sizeof decoded + 1];
    text = json_decode(text, decoded, sizeof decoded);
    snprintf(ended, sizeof ended, "%.*s", (int)text.size, text.at);
    text_print_json(out, ended);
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

static void begin_argument(struct arguments *arguments, struct slice key) {
    fputs(arguments->any ? "," : ",\"args\":{", arguments->out);
    arguments->any = true;
    write_decoded(arguments->out, key);
    fputc(':', arguments->out);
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

/* The reader is lenient and may have cut the text, so it cannot be copied as it is. Whole members are written
 * anew, with a nested value as a string. Of two with one key, the later counts. */
static void write_members(struct arguments *arguments, const char *members) {
    struct object object = {strlen(members) > MAX_ARGS_BYTES, ""};
    snprintf(object.text, sizeof object.text - SOURCE_PADDING, "{%s}", members);
    struct slice key, value;
    const char *at = object.text;
    while (next_whole_member(&object, &at, &key, &value)) {
        if (comes_again(&object, at, key)) continue;
        char spelt[sizeof object.text];
        snprintf(spelt, sizeof spelt, "%.*s", (int)value.size, value.at);
        begin_argument(arguments, key);
        if (*value.at == '"')
            write_decoded(arguments->out, json_unquote(value));
        else if (is_literal(value))
            fputs(spelt, arguments->out);
        else
            text_print_json(arguments->out, spelt);
    }
    if (!object.cut && *at == '}') return;
    begin_argument(arguments, slice_of("..."));
    fputs("\"the rest was not kept\"", arguments->out);
}

void arguments_write(FILE *out, const struct trace *trace, const struct item *item) {
    const struct schema *schema = trace->lanes.at[item->lane].schema;
    struct arguments arguments = {out, false};
    for (size_t i = 0; i < schema->count; i++) {
        struct column column = schema->columns[i];
        int64_t value = item->record[FIELD_EXTRA + i];
        if (!column_applies(column.type, value)) continue;
        const char *text = column_is_text(column.type) ? trace_name(trace, (uint32_t)value - 1) : NULL;
        if (text && column.type == COLUMN_MEMBERS) {
            write_members(&arguments, text);
            continue;
        }
        begin_argument(&arguments, slice_of(column.label));
        if (text)
            text_print_json(out, text);
        else
            fprintf(out, "%" PRId64, value);
    }
    if (arguments.any) fputc('}', out);
}
