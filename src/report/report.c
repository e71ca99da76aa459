#include "report/report.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "base/text.h"
#include "report/tabulation.h"

enum { HELD_ROWS = 2000, WIDEST_COLUMN = 56, TITLE_COLUMNS = 30 };

struct value v_real(double real, int decimals) {
    return (struct value){isfinite(real) ? VALUE_REAL : VALUE_NONE, decimals, real, NULL};
}

struct value v_percent(double share, int decimals) {
    return (struct value){isfinite(share) ? VALUE_PERCENT : VALUE_NONE, decimals, share, NULL};
}

struct value v_real_duration(double ns) {
    return fabs(ns) < 0x1p62 ? v_duration(llround(ns)) : v_none();
}

const char *value_text(struct value value, struct label *label) {
    switch (value.type) {
    case VALUE_BLANK: return "";
    case VALUE_TEXT: return value.text;
    case VALUE_NUMBER: *label = label_printf("%" PRId64, value.integer); break;
    case VALUE_COUNT: *label = format_count(value.integer); break;
    case VALUE_BYTES: *label = format_bytes(value.integer); break;
    case VALUE_DURATION: *label = format_duration(value.integer); break;
    case VALUE_CHANGE: *label = format_change(value.integer); break;
    case VALUE_MOMENT: *label = format_ms(value.integer, 6); break;
    case VALUE_REAL:
        *label = label_printf(value.integer < 0 ? "%.*g" : "%.*f",
                              value.integer < 0 ? DBL_DIG : (int)value.integer, value.real);
        break;
    case VALUE_PERCENT: *label = label_printf("%.*f%%", (int)value.integer, value.real * 100); break;
    default: return "n/a";
    }
    return label->text;
}

static void write_json_texts(struct report *report, const char *const *texts, int64_t count) {
    fputc('[', report->out);
    for (int64_t i = 0; i < count; i++) {
        if (i) fputs(", ", report->out);
        text_print_json(report->out, texts[i]);
    }
    fputc(']', report->out);
}

static void write_csv_texts(struct report *report, const char *const *texts, int64_t count) {
    char_vec joined = {0};
    bool ok = true;
    for (int64_t i = 0; ok && i < count; i++)
        ok = (!i || vec_append(&joined, "; ", 2)) && vec_append(&joined, texts[i], strlen(texts[i]));
    if (ok && vec_push(&joined, '\0'))
        text_print_csv(report->out, joined.at);
    else
        report->failed = true;
    vec_free(&joined);
}

static void write_members(struct report *report, const char *texts, int64_t size) {
    fputc('{', report->out);
    for (const char *key = texts, *value; size && key < texts + size; key = value + strlen(value) + 1) {
        value = key + strlen(key) + 1;
        if (key > texts) fputs(", ", report->out);
        text_print_json(report->out, key);
        fputs(": ", report->out);
        if (*value == '"')
            text_print_json(report->out, value + 1);
        else
            fputs(value + 1, report->out);
    }
    fputc('}', report->out);
}

static void write_plain(struct report *report, struct value value) {
    FILE *out = report->out;
    bool json = report->form == FORM_JSON;
    if (value.type == VALUE_NONE || value.type == VALUE_BLANK) {
        fputs(json ? "null" : "", out);
    } else if (value.type == VALUE_FLAG) {
        fputs(value.integer ? "true" : "false", out);
    } else if (value.type == VALUE_TEXT) {
        (json ? text_print_json : text_print_csv)(out, value.text);
    } else if (value.type == VALUE_MEMBERS) {
        write_members(report, value.text, value.integer);
    } else if (value.type == VALUE_TEXTS) {
        (json ? write_json_texts : write_csv_texts)(report, (const char *const *)value.text, value.integer);
    } else if (value.type == VALUE_REAL || value.type == VALUE_PERCENT) {
        fprintf(out, "%.16g", value.real);
    } else {
        fprintf(out, "%" PRId64, value.integer);
    }
}

static void json_member(struct report *report, const char *key) {
    fprintf(report->out, "%s\n%*s", report->first ? "" : ",", 2 * report->depth, "");
    report->first = false;
    if (!key) return;
    text_print_json(report->out, key);
    fputs(": ", report->out);
}

void report_open(struct report *report, const char *key, char bracket) {
    if (report->form != FORM_JSON) return;
    if (report->depth) json_member(report, key);
    fputc(bracket, report->out);
    report->depth++;
    report->first = true;
}

void report_close(struct report *report, char bracket) {
    if (report->form != FORM_JSON) return;
    report->depth--;
    if (!report->first) fprintf(report->out, "\n%*s", 2 * report->depth, "");
    fputc(bracket, report->out);
    report->first = false;
}

void report_begin(struct report *report) {
    report->blank = true;
    report_open(report, NULL, '{');
}

static void write_list(struct report *report, const char *key, const text_vec *texts) {
    report_open(report, key, '[');
    vec_each (text, texts)
        report_value(report, "", NULL, v_text(*text));
    report_close(report, ']');
}

void report_end(struct report *report, const text_vec *warnings, const text_vec *notes) {
    vec_each (warning, warnings)
        if (report->form == FORM_MARKDOWN) report_say(report, "Warning: %s", *warning);
    write_list(report, "notes", notes);
    write_list(report, "warnings", warnings);
    report_close(report, '}');
    if (report->form == FORM_JSON) fputc('\n', report->out);
    vec_free(&report->held);
}

static void write_element(struct report *report, const char *tag, const char *text) {
    fprintf(report->out, "<%s>", tag);
    text_print_xml(report->out, text);
    fprintf(report->out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void write_markdown(struct report *report, const char *before, const char *text, const char *after) {
    fputs(before, report->out);
    text_print_markdown(report->out, text);
    fputs(after, report->out);
}

void report_value(struct report *report, const char *key, const char *title, struct value value) {
    struct label label;
    if (report->form == FORM_JSON && key) {
        json_member(report, *key ? key : NULL);
        write_plain(report, value);
    } else if (report->form == FORM_HTML && title) {
        write_element(report, "span class=\"name\"", title);
        write_element(report, "span class=\"value\"", value_text(value, &label));
    } else if (report->form == FORM_MARKDOWN && title) {
        write_markdown(report, "- ", title, ": ");
        write_markdown(report, "", value_text(value, &label), "\n");
    } else if (report->form == FORM_TEXT && title) {
        text_print(report->out, title);
        fprintf(report->out, "%*s", max_int(TITLE_COLUMNS - (int)text_columns(title), 2), "");
        text_print(report->out, value_text(value, &label));
        fputc('\n', report->out);
        report->blank = false;
    }
}

static void start_block(struct report *report) {
    if (!report->blank) fputc('\n', report->out);
    report->blank = false;
}

void report_heading(struct report *report, const char *title) {
    if (report->form == FORM_HTML) write_element(report, "h2", title);
    if (report->form == FORM_MARKDOWN && *title) write_markdown(report, "#### ", title, "\n\n");
    if (report->form != FORM_TEXT) return;
    start_block(report);
    if (!*title) return;
    text_print(report->out, title);
    fputc('\n', report->out);
}

void report_say(struct report *report, const char *format, ...) {
    char text[4096];
    FORMAT_INTO(text, format);
    if (report->form == FORM_TABLE)
        report->failed |= !tabulation_add_paragraph(report->table, text);
    else if (report->form == FORM_HTML)
        write_element(report, "p", text);
    else if (report->form == FORM_MARKDOWN)
        write_markdown(report, "", text, "\n\n");
    else
        report_heading(report, text);
}

static bool shows(const struct report *report, size_t field) {
    return report_for_people(report) ? report->fields[field].title : report->fields[field].key;
}

/* Writes one line of a text table from cells that each end in a NUL, and returns what follows them. */
static const char *write_line(const struct report *report, const char *cells) {
    size_t owed = 0; /* blanks are written only when something follows them */
    for (size_t i = 0; i < report->field_count; i++) {
        if (!shows(report, i)) continue;
        size_t columns = text_columns(cells),
               spare = report->widths[i] > columns ? report->widths[i] - columns : 0;
        owed += 2 + (report->left[i] ? 0 : spare);
        for (; *cells && owed; owed--)
            putc_unlocked(' ', report->out);
        text_print(report->out, cells);
        owed += report->left[i] ? spare : 0;
        cells += strlen(cells) + 1;
    }
    fputc('\n', report->out);
    return cells;
}

static void flush_held(struct report *report) {
    for (const char *cells = report->held.at;
         !report->failed && cells && cells < report->held.at + report->held.count;)
        cells = write_line(report, cells);
    report->held.count = 0;
    report->flushed = true;
}

static void hold_cell(struct report *report, size_t field, const char *text) {
    report->failed |= !vec_append(&report->held, text, strlen(text) + 1);
    size_t columns = report->flushed ? 0 : min_size(text_columns(text), WIDEST_COLUMN);
    if (columns > report->widths[field]) report->widths[field] = columns;
}

void report_table_begin(struct report *report, const char *key, const char *title, const struct field *fields,
                        size_t count) {
    report->fields = fields;
    report->field_count = count;
    report->rows = 0;
    report->flushed = false;
    if (key) text_append(report->tables, sizeof report->tables, "%s%s", *report->tables ? ", " : "", key);
    report->skipping = report_for_people(report)
                           ? !title
                           : !key || (report->form == FORM_CSV && strcmp(key, report->csv_table));
    if (report->form == FORM_TABLE) {
        report->skipping |= !key || strcmp(key, report->csv_table);
        for (size_t i = 0; !report->skipping && i < count; i++)
            report->failed |= shows(report, i) && !tabulation_add_column(report->table, fields[i].title, i);
        return;
    }
    if (report->skipping) return;
    report->csv_written = true;
    if (title && *title)
        report_heading(report, title);
    else if (report->form == FORM_TEXT)
        start_block(report);
    report_open(report, key, '[');
    if (report->form == FORM_HTML) fputs("<table><tr>", report->out);
    for (size_t i = 0, shown = 0; i < count; i++) {
        report->widths[i] = 0;
        report->left[i] = false;
        if (!shows(report, i)) continue;
        if (report->form == FORM_CSV && shown++) fputc(',', report->out);
        if (report->form == FORM_CSV) text_print_csv(report->out, fields[i].key);
        if (report->form == FORM_HTML) write_element(report, "th", fields[i].title);
        if (report->form == FORM_TEXT) hold_cell(report, i, fields[i].title);
        if (report->form == FORM_MARKDOWN) write_markdown(report, "| ", fields[i].title, " ");
    }
    if (report->form == FORM_CSV || report->form == FORM_HTML)
        fputs(report->form == FORM_CSV ? "\n" : "</tr>\n", report->out);
}

/* The line under a Markdown table's titles, which aligns its columns as the first row suggests. */
static void write_rule(struct report *report, const struct value *values) {
    fputs("|\n", report->out);
    for (size_t i = 0; i < report->field_count; i++)
        if (shows(report, i)) fputs(values && values[i].type != VALUE_TEXT ? "|--:" : "|:--", report->out);
    fputs("|\n", report->out);
}

void report_row(struct report *report, const struct value *values) {
    static const char *const OPENERS[] = {"", "", "{", "<tr>", ""}, *const CLOSERS[] = {"", "\n", "}",
                                                                                        "</tr>\n", "|\n"};
    FILE *out = report->out;
    struct row_target place = report->place;
    report->place.type = TARGET_NONE;
    if (report->skipping) return;
    if (report->form == FORM_TABLE) {
        report->failed |= !tabulation_add_row(report->table, values, place);
        return;
    }
    if (report->form == FORM_JSON) json_member(report, NULL);
    if (report->form == FORM_MARKDOWN && !report->rows++) write_rule(report, values);
    fputs(OPENERS[report->form], out);
    for (size_t i = 0, shown = 0; i < report->field_count; i++) {
        struct label label;
        if (!shows(report, i)) continue;
        report->left[i] |= values[i].type == VALUE_TEXT;
        if (report->form == FORM_JSON) {
            fputs(shown++ ? ", " : "", out);
            text_print_json(out, report->fields[i].key);
            fputs(": ", out);
        }
        if (report->form == FORM_CSV && shown++) fputc(',', out);
        if (report->form == FORM_TEXT)
            hold_cell(report, i, value_text(values[i], &label));
        else if (report->form == FORM_HTML)
            write_element(report, values[i].type == VALUE_TEXT ? "td class=\"text\"" : "td",
                          value_text(values[i], &label));
        else if (report->form == FORM_MARKDOWN)
            write_markdown(report, "| ", value_text(values[i], &label), " ");
        else
            write_plain(report, values[i]);
    }
    fputs(CLOSERS[report->form], out);
    if (report->form == FORM_TEXT && ++report->rows >= HELD_ROWS) flush_held(report);
}

void report_table_end(struct report *report) {
    if (report->skipping) return;
    if (report->form == FORM_TEXT) flush_held(report);
    if (report->form == FORM_MARKDOWN && !report->rows) write_rule(report, NULL);
    if (report->form == FORM_MARKDOWN) fputc('\n', report->out);
    if (report->form == FORM_HTML) fputs("</table>\n", report->out);
    report_close(report, ']');
}

void report_indented(struct report *report, const char *text) {
    enum { COLUMNS = 96 };
    if (report->form == FORM_HTML || report->form == FORM_MARKDOWN) report_say(report, "%s", text);
    while (report->form == FORM_TEXT && *text) {
        size_t size = strlen(text);
        const char *blank = size > COLUMNS ? memrchr(text, ' ', COLUMNS) : NULL;
        char line[1024];
        snprintf(line, sizeof line, "%.*s", (int)(size = blank && blank > text ? (size_t)(blank - text) : size),
                 text);
        fputs("    ", report->out);
        text_print(report->out, line);
        fputc('\n', report->out);
        text += size + (text[size] == ' ');
        report->blank = false;
    }
}
