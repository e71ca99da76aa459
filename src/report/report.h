/* report.h - a command's result, described once and written as text, CSV, JSON, Markdown or a part of an HTML
 * page. Rows are streamed, so a table may be larger than memory. */
#ifndef LANEVIEW_REPORT_REPORT_H
#define LANEVIEW_REPORT_REPORT_H

#include <stdio.h>

#include "base/units.h"
#include "base/vec.h"

enum form { FORM_TEXT, FORM_CSV, FORM_JSON, FORM_HTML, FORM_MARKDOWN, FORM_TABLE };

/* The type decides how people see a value; JSON and CSV have the plain number. */
struct value {
    enum {
        VALUE_NONE,
        VALUE_BLANK, /* none, of which people need not be told */
        VALUE_TEXT,
        VALUE_TEXTS,
        VALUE_MEMBERS,
        VALUE_FLAG,
        VALUE_NUMBER,
        VALUE_COUNT,
        VALUE_BYTES,
        VALUE_DURATION,
        VALUE_CHANGE,
        VALUE_MOMENT,
        VALUE_REAL,
        VALUE_PERCENT
    } type;
    int64_t integer; /* or the number of texts, or the decimals of a real, which are as needed if that is
                        negative */
    double real;
    const void *text;
};

static inline struct value v_none(void) {
    return (struct value){VALUE_NONE, 0, 0, NULL};
}
static inline struct value v_text(const char *text) {
    return (struct value){text ? VALUE_TEXT : VALUE_NONE, 0, 0, text};
}
static inline struct value v_texts(const text_vec *texts) {
    return (struct value){VALUE_TEXTS, (int64_t)texts->count, 0, texts->at};
}
/* For JSON alone: an object, whose keys and values stand in turns. Each value begins with " if it is text, and
 * else with a blank. */
static inline struct value v_members(const char_vec *texts) {
    return (struct value){VALUE_MEMBERS, (int64_t)texts->count, 0, texts->at};
}

static inline struct value v_flag(bool flag) {
    return (struct value){VALUE_FLAG, flag, 0, NULL};
}
static inline struct value v_number(int64_t number) {
    return (struct value){VALUE_NUMBER, number, 0, NULL};
}
static inline struct value v_count(int64_t count) {
    return (struct value){VALUE_COUNT, count, 0, NULL};
}
static inline struct value v_bytes(int64_t bytes) {
    return (struct value){VALUE_BYTES, bytes, 0, NULL};
}
static inline struct value v_duration(int64_t ns) {
    return (struct value){VALUE_DURATION, ns, 0, NULL};
}
static inline struct value v_change(int64_t ns) {
    return (struct value){VALUE_CHANGE, ns, 0, NULL};
}
static inline struct value v_moment(int64_t ns) {
    return (struct value){VALUE_MOMENT, ns, 0, NULL};
}
static inline struct value v_if(bool applies, struct value value) {
    return applies ? value : v_none();
}
static inline struct value v_only_if(bool applies, struct value value) {
    return applies ? value : (struct value){VALUE_BLANK, 0, 0, NULL};
}

/* These are none if the number is not finite. */
struct value v_real(double real, int decimals);
struct value v_percent(double share, int decimals);
struct value v_real_duration(double ns);

/* As people see it. It may be written into the label. */
const char *value_text(struct value value, struct label *label);

/* What a row is about, so that the window can go there. */
struct row_target {
    enum { TARGET_NONE, TARGET_KIND, TARGET_INTERVAL, TARGET_SPAN } type;
    uint32_t id;        /* of the kind or the lane */
    uint32_t row, kind; /* of an interval */
    struct span span;
};

struct tabulation;

/* A field without a key is for people alone, and one without a title for programs alone. */
struct field {
    const char *key, *title;
};

enum { MAX_REPORT_FIELDS = 100, MAX_LISTED_VALUES = 24 }; /* the latter in REPORT_ROW */

/* Zero it, set the first three fields, and call report_begin. */
struct report {
    FILE *out;
    enum form form;
    const char *csv_table;    /* CSV and FORM_TABLE hold one table: the one with this key */
    struct tabulation *table; /* which FORM_TABLE fills in place of writing */
    struct row_target place;  /* of the next row; a report may set it */

    bool failed;      /* memory ran out */
    bool csv_written; /* there was such a table */
    char tables[256]; /* the keys of all, for a message */

    int depth;
    bool first, blank; /* nothing stands in the present JSON container yet; the last text line was empty */
    const struct field *fields;
    size_t field_count, rows;
    bool skipping;
    char_vec held; /* the cells of a text table's first rows, until its widths are known */
    size_t widths[MAX_REPORT_FIELDS];
    bool left[MAX_REPORT_FIELDS], flushed;
};

void report_begin(struct report *report);
/* JSON ends with the warnings and notes. */
void report_end(struct report *report, const text_vec *warnings, const text_vec *notes);

void report_value(struct report *report, const char *key, const char *title, struct value value);
/* For people alone: a paragraph, and a heading. An empty heading is just a break. */
void report_say(struct report *report, const char *format, ...) PRINTF_LIKE(2);
/* A paragraph, indented and wrapped at blanks in text. */
void report_indented(struct report *report, const char *text);
void report_heading(struct report *report, const char *title);

/* For JSON alone: an object ('{') or array ('['). In an array, a container's key is NULL and a value's "". */
void report_open(struct report *report, const char *key, char bracket);
void report_close(struct report *report, char bracket);

void report_table_begin(struct report *report, const char *key, const char *title, const struct field *fields,
                        size_t count);
void report_row(struct report *report, const struct value *values);
void report_table_end(struct report *report);

#define REPORT_TABLE(report, key, title, fields)                                                               \
    report_table_begin(report, key, title, fields, COUNT_OF(fields))
#define REPORT_ROW(report, ...) report_row(report, (const struct value[MAX_LISTED_VALUES]){__VA_ARGS__})

static inline bool report_for_people(const struct report *report) {
    return report->form != FORM_CSV && report->form != FORM_JSON;
}

#endif
