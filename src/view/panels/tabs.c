#include "view/panels/tabs.h"

#include "analysis/causes/wording.h"
#include "base/text.h"
#include "view/document/readout.h"
#include "view/timeline/navigate.h"
#include <math.h>

enum { MOST_ROWS = 20000 };

/* Of very many, the first and the last, which are the hidden ones. */
static bool list_kinds(const struct document *document, const struct answer *answer, id_vec *ids) {
    (void)document;
    size_t count = answer->kinds.count, last = count > MOST_ROWS ? MOST_ROWS / 10 : 0;
    return vec_append(ids, answer->kinds.at, min_size(count, MOST_ROWS) - last) &&
           (!last || vec_append(ids, answer->kinds.at + count - last, last));
}

static struct panel_row describe_kind(const struct document *document, const struct answer *answer,
                                      uint32_t id) {
    struct sum sum = totals_of_kind(&answer->totals, id);
    bool summary = sum.count && !answer->totals.kinds.at[id].by_role[ROLE_THREAD].count;
    int64_t self_ns = summary || !sum.count ? -1 : answer->totals.kinds.at[id].self_ns;
    return (struct panel_row){.name = kind_label(document->shown, id),
                              .values = {self_ns, sum.total_ns, sum.count},
                              .kind = id + 1,
                              .hidden = document->shown->kinds.at[id].hidden,
                              .summary = summary};
}

static void highlight_kind(struct document *document, struct timeline *timeline, uint32_t id) {
    (void)timeline;
    document_highlight(document, "", document->highlight.search.kind == id ? NO_ID : id);
}

static bool_vec *hidden_kinds(struct hiding *hiding) {
    return &hiding->kinds;
}

static bool list_lanes(const struct document *document, const struct answer *answer, id_vec *ids) {
    (void)answer;
    return vec_append(ids, document->source->lane_order.at, document->source->lane_order.count);
}

static struct panel_row describe_lane(const struct document *document, const struct answer *answer,
                                      uint32_t id) {
    const struct lane *lane = &document->shown->lanes.at[id];
    struct lane_totals sums =
        id < answer->totals.lanes.count ? answer->totals.lanes.at[id] : (struct lane_totals){0};
    return (struct panel_row){.name = lane->title,
                              .values = {lane_busy_ns(&sums), sums.count},
                              .hidden = lane->hidden,
                              .summary = lane->role == ROLE_SUMMARY};
}

static void summarise_lanes(const struct document *document, const struct answer *answer, char *text,
                            size_t size) {
    if (answer && isfinite(answer->utilisation + answer->load_balance))
        snprintf(text, size, "utilisation %s, load balance%s %s", format_percent(answer->utilisation).text,
                 balance_scope(trace_unfiltered(document->shown)), format_percent(answer->load_balance).text);
}

static void open_lane(struct document *document, struct timeline *timeline, uint32_t id) {
    if (!document->shown->lanes.at[id].hidden) select_in_lane(timeline, &document->selection, id);
}

static bool_vec *hidden_lanes(struct hiding *hiding) {
    return &hiding->lanes;
}

static bool list_findings(const struct document *document, const struct answer *answer, id_vec *ids) {
    (void)document;
    bool ok = true;
    for (uint32_t id = 0; id < answer->explanation->diagnosis.causes.count; id++)
        ok = ok && vec_push(ids, id);
    return ok;
}

static struct panel_row describe_finding(const struct document *document, const struct answer *answer,
                                         uint32_t id) {
    const struct cause *cause = &answer->explanation->diagnosis.causes.at[id];
    struct panel_row row = {.name = cause->subject.name ? cause->subject.label : CAUSE_NAMES[cause->type],
                            .values = {cause->gain.ns},
                            .critical = cause->gain.ns > 0,
                            .paragraph = cause->text,
                            .span = cause->span};
    snprintf(row.subtitle, sizeof row.subtitle, "%s" DOT "%s" DOT "%.100s",
             format_share(cause->gain.ns ? diagnosis_share(&answer->explanation->diagnosis, cause->gain.ns)
                                         : (double)cause->path_ns / (double)span_ns(answer->question.range))
                 .text,
             CAUSE_NAMES[cause->type], document->source->lanes.at[cause->lanes.at[0]].title);
    return row;
}

static void summarise_findings(const struct document *document, const struct answer *answer, char *text,
                               size_t size) {
    const struct answer *whole = document_answer(document, TOPIC_WHOLE);
    if (answer) *text = '\0';
    if (document->profile && whole) {
        balance_verdict(&whole->balance, text, size);
    } else if (answer && diagnosis_has_fix(&answer->explanation->diagnosis)) {
        if (answer->explanation->diagnosis.devices)
            diagnosis_tell_use(&answer->explanation->diagnosis, text, size);
        text_append(text, size, "%sWhat to fix, by how much sooner the run would end. Click one to see it.",
                    *text ? " " : "");
    } else if (answer) {
        diagnosis_tell_doubt(&answer->explanation->diagnosis, text, size);
        diagnosis_tell_path(&answer->explanation->diagnosis, text, size);
    } else if (document->loading) {
        snprintf(text, size, "Findings follow when the load has ended.");
    }
}

static void open_finding(struct document *document, struct timeline *timeline, uint32_t id) {
    const struct answer *answer = document_answer(document, TOPIC_FINDINGS);
    show_cause(timeline, document, &answer->explanation->diagnosis.causes.at[id]);
    document->finding.cause = id;
    document->finding.serial = answer->serial;
}

static bool is_on_path(const struct document *document, uint32_t message) {
    return document_explanation(document) && explanation_has_on_path(document_explanation(document), message);
}

/* The slowest; and of those on the critical path, the first in view. */
static bool list_messages(const struct document *document, const struct answer *answer, id_vec *ids) {
    enum { MOST_TRIED = 20000 };
    const struct explanation *explanation = document_explanation(document);
    size_t count = explanation && !*answer->question.subtype ? explanation->path_messages.count : 0;
    bool ok = vec_append(ids, answer->messages.slowest.at, answer->messages.slowest.count);
    for (size_t i = 0, slowest = ids->count;
         ok && i < min_size(count, MOST_TRIED) && ids->count < slowest + SLOWEST_KEPT; i++) {
        uint32_t id = explanation->path_messages.at[i];
        struct edge message = message_at(document->shown, id);
        size_t place = edge_in_range(document->shown, &message, answer->question.range) ? 0 : SIZE_MAX;
        while (place < ids->count && ids->at[place] != id)
            place++;
        ok = place != ids->count || vec_push(ids, id);
    }
    return ok;
}

static struct panel_row describe_message(const struct document *document, const struct answer *answer,
                                         uint32_t id) {
    (void)answer;
    const struct trace *trace = document->shown;
    struct edge message = message_at(trace, id);
    struct panel_row row = {.critical = is_on_path(document, id),
                            .own_name = label_printf("%lld → %lld  %.30s",
                                                     (long long)trace->groups.at[message.from.group].number,
                                                     (long long)trace->groups.at[message.to.group].number,
                                                     trace_name(trace, message.name)),
                            .values = {span_ns(edge_span(message)), max64(message.bytes, 0)}};
    if (row.critical)
        snprintf(row.subtitle, sizeof row.subtitle, "on the critical path, at %s",
                 format_duration(message.from.time_ns).text);
    return row;
}

static void summarise_messages(const struct document *document, const struct answer *answer, char *text,
                               size_t size) {
    if (!answer) return;
    const struct traffic *all = &answer->messages.all;
    if (!all->count)
        snprintf(text, size, "No messages here.");
    else
        snprintf(text, size, "%s message%s, %s, median delay %s", format_count(all->count).text,
                 plural(all->count), format_bytes(all->bytes).text, format_duration(all->median_ns).text);
    if (all->count && document_explanation(document) && !document_explanation(document)->path_messages.count)
        text_append(text, size, ". The critical path follows none of them.");
}

static void open_message(struct document *document, struct timeline *timeline, uint32_t id) {
    select_message(timeline, &document->selection, id);
}

static bool list_changes(const struct document *document, const struct answer *answer, id_vec *ids) {
    (void)document;
    const struct comparison *comparison = &answer->differences->comparison;
    for (uint32_t id = 0;
         id < min_size(comparison->kinds.count, MOST_ROWS) && comparison_is_notable(comparison, id); id++)
        if (!vec_push(ids, id)) return false;
    return true;
}

static struct panel_row describe_change(const struct document *document, const struct answer *answer,
                                        uint32_t id) {
    const struct kind_change *kind = &answer->differences->comparison.kinds.at[id];
    uint32_t own = document_kind_named(document, kind->new.name);
    struct panel_row row = {.name = kind->new.label,
                            .values = {kind_change_ns(kind)},
                            .kind =
                                1 + (own == NO_ID ? document_kind_named(document->other, kind->new.name) : own),
                            .of_other = own == NO_ID,
                            .is_change = true};
    if (kind->old.count && kind->new.count)
        snprintf(row.subtitle, sizeof row.subtitle, "%smean %s → %s", kind->moved ? "only moved" DOT : "",
                 format_duration(kind->old.total_ns / kind->old.count).text,
                 format_duration(kind->new.total_ns / kind->new.count).text);
    else if (!kind->new.stands_in)
        snprintf(row.subtitle, sizeof row.subtitle, kind->new.count ? "added" : "removed");
    return row;
}

static void summarise_changes(const struct document *document, const struct answer *answer, char *text,
                              size_t size) {
    if (answer)
        comparison_tell(&answer->differences->comparison, text, size);
    else if (!questions_working(document_questions(document, TOPIC_DIFFERENCES), TOPIC_DIFFERENCES))
        snprintf(text, size,
                 document->loading || document->other->loading
                     ? "The differences follow when both runs have been loaded."
                     : "Only two timelines, or two profiles of times, can be compared.");
}

static void open_change(struct document *document, struct timeline *timeline, uint32_t id) {
    const char *name =
        document_answer(document, TOPIC_DIFFERENCES)->differences->comparison.kinds.at[id].new.name;
    uint32_t own = document_kind_named(document, name);
    highlight_kind(own == NO_ID ? document->other : document, timeline,
                   own == NO_ID ? document_kind_named(document->other, name) : own);
}

static bool list_notes(const struct document *document, const struct answer *answer, id_vec *ids) {
    (void)answer;
    bool ok = true;
    for (uint32_t id = 0; id < document->notes.count; id++)
        ok = ok && vec_push(ids, id);
    return ok;
}

static struct panel_row describe_note(const struct document *document, const struct answer *answer,
                                      uint32_t id) {
    (void)answer;
    const struct note *note = &document->notes.at[id];
    struct panel_row row = {.name = note->text, .values = {span_ns(note->span)}};
    snprintf(row.subtitle, sizeof row.subtitle, "at %s", format_duration(note->span.start_ns).text);
    return row;
}

/* As the selected range, it can be edited. */
static void open_note(struct document *document, struct timeline *timeline, uint32_t id) {
    document->range = document->notes.at[id].span;
    viewport_frame(&timeline->viewport, document->range, 0.1);
}

bool tab_applies(enum tab_id tab, const struct document *document) {
    const struct trace *trace = document->shown;
    if (tab == TAB_NOTES) return document->notes.count;
    if (tab == TAB_DIFFERENCES) return document_has_old_run(document);
    return tab != TAB_MESSAGES || (trace && (message_count(trace) || trace->unmatched.count));
}

const struct tab TABS[TAB_COUNT] = {
    [TAB_DIFFERENCES] = {.name = "Changes",
                         .scope = "on the critical path",
                         .headings = {"change"},
                         .durations = 1,
                         .topic = TOPIC_DIFFERENCES,
                         .first_order = BY_FIRST_VALUE,
                         .comes_ranked = true,
                         .has_paragraphs = true,
                         .list = list_changes,
                         .describe = describe_change,
                         .summarise = summarise_changes,
                         .open = open_change},
    [TAB_KINDS] = {.name = "Kinds",
                   .scope = "in view",
                   .headings = {"self", "total", "count"},
                   .headings_of_profile = {"self", NULL, "threads"},
                   .durations = 2,
                   .topic = TOPIC_VIEW,
                   .first_order = BY_FIRST_VALUE,
                   .comes_sorted = true,
                   .has_histogram = true,
                   .list = list_kinds,
                   .describe = describe_kind,
                   .open = highlight_kind,
                   .hidden_flags = hidden_kinds},
    [TAB_LANES] = {.name = "Lanes",
                   .scope = "in view",
                   .headings = {"busy", "count"},
                   .durations = 1,
                   .topic = TOPIC_VIEW,
                   .first_order = UNSORTED,
                   .orders_lanes = true,
                   .list = list_lanes,
                   .describe = describe_lane,
                   .summarise = summarise_lanes,
                   .open = open_lane,
                   .hidden_flags = hidden_lanes},
    [TAB_FINDINGS] = {.name = "Findings",
                      .scope = "whole run",
                      .headings = {"gain"},
                      .durations = 1,
                      .topic = TOPIC_FINDINGS,
                      .first_order = BY_FIRST_VALUE,
                      .comes_ranked = true,
                      .has_paragraphs = true,
                      .list = list_findings,
                      .describe = describe_finding,
                      .summarise = summarise_findings,
                      .open = open_finding},
    [TAB_NOTES] = {.name = "Notes",
                   .scope = "whole run",
                   .headings = {"length"},
                   .durations = 1,
                   .topic = TOPIC_VIEW,
                   .first_order = UNSORTED,
                   .has_paragraphs = true,
                   .list = list_notes,
                   .describe = describe_note,
                   .open = open_note},
    [TAB_MESSAGES] = {.name = "Messages",
                      .scope = "slowest in view",
                      .headings = {"delay", "bytes"},
                      .durations = 1,
                      .topic = TOPIC_VIEW,
                      .first_order = BY_FIRST_VALUE,
                      .needs_messages = true,
                      .has_paragraphs = true,
                      .list = list_messages,
                      .describe = describe_message,
                      .summarise = summarise_messages,
                      .open = open_message},
};
