#include "viewer/command.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"

#define ADD_WORD(command, word) text_append_word(command, COMMAND_BYTES, word)

static void add_option(char *command, const char *option, const char *value) {
    ADD_WORD(command, option);
    ADD_WORD(command, value);
}

static void add_path(char *command, const char *host, const char *path) {
    char folder[PATH_MAX] = "", whole[2 * PATH_MAX + 300];
    bool relative = *path != '/' && getcwd(folder, sizeof folder);
    snprintf(whole, sizeof whole, "%s%s%s%s%s", host ? host : "", host ? ":" : "", relative ? folder : "",
             relative ? "/" : "", path);
    ADD_WORD(command, whole);
}

/* As a pattern that matches just that text, and that the search takes for one word. */
static void append_literally(char *pattern, size_t size, const char *name) {
    size_t length = strlen(pattern);
    for (; *name && length + 5 < size; name++) {
        unsigned char byte = (unsigned char)*name;
        const char *form = byte <= ' ' || byte == '=' || byte == 0x7F ? "\\x%02x"
                           : strchr("\\^$.|?*+()[]{}", byte)          ? "\\%c"
                                                                      : "%c";
        length += (size_t)snprintf(pattern + length, size - length, form, byte);
    }
    if (*name) text_append(pattern, size, "%s", "......");
}

static bool is_hidden(const struct trace *trace, bool of_lanes, size_t id) {
    return of_lanes ? trace->lanes.at[id].hidden : trace->kinds.at[id].hidden;
}

/* It names the hidden ones or the shown ones, whichever are fewer. */
static void add_filter(char *command, const struct document *document, bool of_lanes) {
    const struct trace *trace = document->shown;
    const char *option = of_lanes ? "--lanes" : "--kinds",
               *given = of_lanes ? document->hiding.lane_pattern : document->hiding.kind_pattern;
    size_t count = of_lanes ? trace->lanes.count : trace->kinds.count, hidden = 0;
    if (!flag_any(of_lanes ? &document->hiding.lanes : &document->hiding.kinds)) {
        if (given) add_option(command, option, given);
        return;
    }
    for (size_t id = 0; id < count; id++)
        hidden += is_hidden(trace, of_lanes, id);
    bool names_hidden = 2 * hidden <= count;
    char pattern[COMMAND_BYTES];
    snprintf(pattern, sizeof pattern, names_hidden ? "^(?!(" : "^(");
    for (size_t id = 0, named = 0; id < count && strlen(pattern) + 1 < sizeof pattern; id++) {
        if (is_hidden(trace, of_lanes, id) != names_hidden) continue;
        text_append(pattern, sizeof pattern, named++ ? "|" : "");
        append_literally(pattern, sizeof pattern,
                         of_lanes ? trace->lanes.at[id].title : trace->kinds.at[id].name);
    }
    text_append(pattern, sizeof pattern, names_hidden ? ")$)" : ")$");
    if (hidden) add_option(command, option, pattern);
}

static void leave_out(struct error *remark, bool applies, const char *what) {
    if (applies)
        text_append(remark->text, sizeof remark->text, "%s%s", *remark->text ? ", " : "; it leaves out ", what);
}

/* False if it is too long. */
static bool name_pattern(char *pattern, size_t size, const char *name) {
    snprintf(pattern, size, "^(?-i)"); /* a search ignores case */
    append_literally(pattern, size, name);
    text_append(pattern, size, "$");
    return strlen(pattern) + 1 < size;
}

static void add_change(char *command, const struct document *document, struct error *remark) {
    struct change change = document->change;
    char rule[4096];
    bool whole = span_equal(document->change_range, trace_span(document->source));
    leave_out(remark, change_exists(change) && !whole, "the simulation of a range");
    if (!whole) return;
    if (change.cause) add_option(command, "--fix", label_printf("%zu", change.cause).text);
    if (change.cores) add_option(command, "--cores", label_printf("%lld", (long long)change.cores).text);
    if (!(change.factor > 0)) return;
    bool named = name_pattern(rule, sizeof rule - 30, document->source->kinds.at[change.kind].name);
    text_append(rule, sizeof rule, "=%.15g", change.factor);
    if (named) add_option(command, "--faster", rule);
    leave_out(remark, !named, "the faster kind");
}

static void add_looks(char *command, const struct view *view, struct error *remark) {
    static const char *const COLOURINGS_BY_NAME[COLOURINGS] = {"kind", "class", "duration"};
    const struct document *document = &view->document;
    const struct timeline *timeline = &view->timeline;
    const struct search *search = &document->highlight.search;
    char pattern[SEARCH_BYTES];
    if (document->colouring != COLOUR_BY_KIND)
        add_option(command, "--colour", COLOURINGS_BY_NAME[document->colouring]);
    if (timeline->arrows_off) ADD_WORD(command, "--no-messages");
    if (timeline->heat) ADD_WORD(command, "--heat");
    if (document->shows_path) ADD_WORD(command, "--path");
    if (timeline->folds_idle) ADD_WORD(command, "--fold-idle");
    bool named = search->kind != NO_ID && !search->callers.count &&
                 name_pattern(pattern, sizeof pattern, document->source->kinds.at[search->kind].name);
    if (*search->text || named) add_option(command, "--search", named ? pattern : search->text);
    leave_out(remark, search->kind != NO_ID && !named, "the highlight");
    leave_out(remark, view->calls.open, "the call tree");
    leave_out(remark, document_has_old_run(document) && timeline->lead_ns, "how the runs are lined up");
    leave_out(remark, document->query.sql.count, "the query");
    leave_out(remark, document->shows_path && span_exists(document->range), "the range that the path is of");
    const struct wishes *wishes = &timeline->wishes;
    leave_out(remark,
              timeline->lane_order != LANES_BY_ID || timeline->wanted_row_px > 0 || wishes->all_groups ||
                  wishes->all_lanes || wishes->groups.count || wishes->lanes.count || wishes->asides.count ||
                  flag_any(&wishes->pinned),
              "how the lanes are arranged");
}

/* A first view gets a margin of a hundredth on each side, which is taken off here. */
static void add_range(char *command, const struct view *view) {
    struct span seen = view->timeline.viewport.span;
    const struct viewport *viewport = &view->timeline.viewport;
    int64_t margin_ns = viewport_unfolded_ns(viewport, seen) / 102;
    if (view->document.profile) return;
    if (seen.start_ns + margin_ns > 0)
        add_option(command, "--from", label_printf("%" PRId64 "ns", seen.start_ns + margin_ns).text);
    if (seen.start_ns + margin_ns > 0 || llabs(seen.end_ns - margin_ns - viewport->extent_ns) > 1 ||
        viewport->opening_ns)
        add_option(command, "--to", label_printf("%lldns", (long long)max64(seen.end_ns - margin_ns, 1)).text);
}

bool viewer_write_command(const struct viewer *viewer, bool renders, char command[COMMAND_BYTES],
                          struct error *remark) {
    const struct viewer_options *options = &viewer->options;
    const struct view *view = &viewer->view;
    const struct trace *trace = view->document.source,
                       *old = document_has_old_run(&view->document) ? view->against.source : NULL;
    const char *host = renders ? NULL : options->host;
    if (!trace) return FAIL(remark, "No trace is open");
    if (!background_load_is_repeatable(viewer->load) || !background_load_is_repeatable(viewer->against_load))
        return FAIL(remark, "A pipe cannot be read again");
    *remark->text = '\0';
    snprintf(command, COMMAND_BYTES, renders ? "laneview render" : "laneview");
    for (size_t i = 0; i < options->load.path_count; i++)
        add_path(command, host, options->load.paths[i]);
    if (old) ADD_WORD(command, "--against"), add_path(command, host, options->against.paths[0]);
    if (options->load_words) text_append(command, COMMAND_BYTES, "%s", options->load_words);
    if (options->load.format) add_option(command, "--format", options->load.format);
    if (trace->steps.count > 1)
        add_option(command, "--step",
                   label_printf("%s%lld",
                                old && old->steps.count ? label_printf("%lld,", (long long)old->step).text : "",
                                (long long)trace->step)
                       .text);
    add_range(command, view);
    add_filter(command, &view->document, true);
    add_filter(command, &view->document, false);
    add_looks(command, view, remark);
    add_change(command, &view->document, remark);
    leave_out(remark, renders && view->document.notes.count, "the notes");
    if (!renders && view->theme == &LIGHT_THEME) add_option(command, "--theme", "light");
    if (renders) {
        add_option(command, "--size",
                   label_printf("%dx%d", (int)((float)view->width / view->scale),
                                (int)((float)view->height / view->scale))
                       .text);
        add_option(command, "-o", "figure.svg");
    }
    if (renders && options->host)
        text_append(remark->text, sizeof remark->text, "; run it on %s", options->host);
    return strlen(command) + 1 < COMMAND_BYTES ||
           FAIL(remark, "The command would be too long; hide fewer lanes or kinds");
}
