/* panel_rows.c - what each tab of the side panel lists, and in what order. */
#include "base/text.h"
#include "view/parts.h"

static void describe_kind(const struct view *view, const struct totals *totals, uint32_t id,
                          struct panel_row *row) {
    struct sum sum = totals_of_kind(totals, id);
    *row = (struct panel_row){view->trace->kinds.at[id].name, .values = {sum.total_ns, sum.count},
                              .hidden = flag_at(&view->hidden_kinds, id)};
    row->colour = id < view->tints.count ? view->tints.at[id].colour : view->theme->neutral;
    row->summary = id < totals->kinds.count && sum.count && !totals->kinds.at[id].by_role[ROLE_THREAD].count;
}

static void describe_lane(const struct view *view, const struct totals *totals, uint32_t id,
                          struct panel_row *row) {
    const struct lane *lane = &view->trace->lanes.at[id];
    struct lane_totals sums = id < totals->lanes.count ? totals->lanes.at[id] : (struct lane_totals){0};
    *row = (struct panel_row){lane->title, .values = {lane_busy_ns(&sums), sums.count},
                              .colour = view->theme->neutral, .hidden = flag_at(&view->hidden_lanes, id),
                              .summary = lane->role == ROLE_SUMMARY};
}

static void describe_message(const struct view *view, uint32_t id, struct panel_row *row) {
    const struct trace *trace = view->trace;
    const struct message *message = &trace->annex->messages.at[id];
    *row = (struct panel_row){row->own_name.text,
                              .values = {span_ns(message_span(trace, message)), max64(message->bytes, 0)},
                              .colour = view->theme->neutral};
    row->own_name = label_printf("%lld → %lld  %.30s", (long long)trace->groups.at[message->send.group].number,
                                 (long long)trace->groups.at[message->receive.group].number,
                                 trace_name(trace, message->name));
}

static const struct answer *answer_for_tab(const struct view *view) {
    return survey_answer(&view->survey, view->panel.tab == TAB_FINDINGS ? TOPIC_FINDINGS : TOPIC_VIEW);
}

void panel_describe(const struct view *view, uint32_t id, struct panel_row *row) {
    const struct answer *answer = answer_for_tab(view);
    switch (view->panel.tab) {
    case TAB_KINDS: describe_kind(view, &answer->totals, id, row); break;
    case TAB_LANES: describe_lane(view, &answer->totals, id, row); break;
    case TAB_MESSAGES: describe_message(view, id, row); break;
    default: {
        const struct finding *finding = &answer->findings.list.at[id];
        *row = (struct panel_row){row->own_name.text, .values = {finding->lost_ns, finding->count},
                                  .colour = view->theme->warning};
        row->own_name = label_printf("%s%s%.40s", FINDING_NAMES[finding->type], finding->subject ? ": " : "",
                                     finding->subject ? finding->subject : "");
    }
    }
}

static int compare_rows(const void *a, const void *b, void *context) {
    const struct view *view = context;
    struct panel_row first, second;
    panel_describe(view, *(const uint32_t *)a, &first);
    panel_describe(view, *(const uint32_t *)b, &second);
    int column = view->panel.column[view->panel.tab];
    int order = first.hidden != second.hidden ? first.hidden - second.hidden : first.summary - second.summary;
    if (!order && column) order = compare64(second.values[column - 1], first.values[column - 1]);
    return order ? order : text_compare_natural(first.name, second.name);
}

static bool list_rows(const struct view *view, const struct answer *answer, id_vec *rows) {
    bool whole = true;
    switch (view->panel.tab) {
    case TAB_KINDS:
        vec_each (kind, &answer->totals.ranking)
            whole =
                whole && (flag_at(&view->hidden_kinds, kind->value) || vec_push(rows, (uint32_t)kind->value));
        for (uint32_t id = 0; id < view->hidden_kinds.count; id++)
            whole = whole && (!view->hidden_kinds.at[id] || vec_push(rows, id));
        return whole;
    case TAB_LANES: return vec_append(rows, view->source->lane_order.at, view->source->lane_order.count);
    case TAB_MESSAGES: return vec_append(rows, answer->messages.slowest.at, answer->messages.slowest.count);
    default:
        for (uint32_t id = 0; id < answer->findings.list.count; id++)
            whole = whole && vec_push(rows, id);
        return whole;
    }
}

void panel_refresh(struct view *view) {
    struct panel *panel = &view->panel;
    if (panel->revision == view->survey.revision) return;
    const struct answer *answer = view->trace ? answer_for_tab(view) : NULL;
    uint32_t chosen =
        panel->cursor >= 0 && (size_t)panel->cursor < panel->rows.count ? panel->rows.at[panel->cursor] : NO_ID;
    panel->revision = view->survey.revision;
    panel->rows.count = 0;
    panel->cursor = -1;
    if (!answer || !list_rows(view, answer, &panel->rows) || !panel->rows.count) return;
    bool ranked = panel->tab == TAB_KINDS && panel->column[TAB_KINDS] == 1;
    if (panel->column[panel->tab] >= 0 && !ranked)
        qsort_r(panel->rows.at, panel->rows.count, sizeof *panel->rows.at, compare_rows, view);
    for (size_t i = 0; i < panel->rows.count; i++)
        if (panel->rows.at[i] == chosen) panel->cursor = (int)i;
}
