#include "view/parts.h"

#include "model/filter.h"

enum { SMALL_TRACE = 300000, OVERVIEW_BUCKETS = 4096, HEAT_CELL_PX = 10 };

void view_init(struct view *view, const struct theme *theme, int width, int height) {
    *view = (struct view){.theme = theme,
                          .width = width,
                          .height = height,
                          .scale = 1,
                          .title = "",
                          .pointer_x = -1,
                          .pointer_y = -1,
                          .panel.column = {1, -1, 1, 1}};
    view_reset(view, false);
}

void view_reset(struct view *view, bool keep_place) {
    survey_free(&view->survey);
    trace_release(view->source);
    view->trace = view->source = NULL;
    view->selection.type = SELECTED_NOTHING;
    view->spotlight = view->lane_to_reveal = NO_ID;
    view->finding_span = NO_TIME;
    view->tints.count = view->unmatched.count = view->hidden_kinds.count = view->hidden_lanes.count = 0;
    view->layout.strips.count = view->layout.arrows.count = view->layout.hotspots.count =
        view->layout.order.count = view->panel.rows.count = 0;
    view->panel.cursor = -1;
    *view->failure.text = '\0';
    if (keep_place) return;
    view->placed = false;
    view->viewport = (struct viewport){.count = 0};
    viewport_set_extent(&view->viewport, 0);
    view->scroll_px = view->row_px = 0;
    view->flipped_groups.count = view->folded_lanes.count = 0;
    view->range = NO_TIME;
}

void view_free(struct view *view) {
    view_reset(view, false);
    bool_vec *flags[] = {&view->flipped_groups, &view->folded_lanes, &view->hidden_lanes, &view->hidden_kinds,
                         &view->unmatched};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        vec_free(flags[i]);
    vec_free(&view->finding_lanes);
    vec_free(&view->panel.rows);
    vec_free(&view->layout.order);
    vec_free(&view->layout.strips);
    vec_free(&view->layout.lane_y);
    vec_free(&view->layout.hotspots);
    vec_free(&view->layout.arrows);
    vec_free(&view->tints);
    vec_free(&view->scratch);
}

void view_rematch(struct view *view) {
    const struct trace *trace = view->source;
    view->unmatched.count = 0;
    view->matching++;
    if (!trace || !view_highlights(view) || !vec_extend(&view->unmatched, trace->kinds.count)) return;
    /* What is typed matches as plain text too, since names are full of brackets and dots. */
    struct error ignored;
    struct pattern *literal =
        *view->search ? pattern_create(view->search, PATTERN_ANY_CASE | PATTERN_LITERAL, &ignored) : NULL;
    struct pattern *expression =
        *view->search ? pattern_create(view->search, PATTERN_ANY_CASE, &ignored) : NULL;
    for (size_t kind = 0; kind < trace->kinds.count; kind++) {
        const char *name = trace->kinds.at[kind].name;
        view->unmatched.at[kind] = *view->search ? !(literal && pattern_matches(literal, name)) &&
                                                       !(expression && pattern_matches(expression, name))
                                                 : kind != view->spotlight;
    }
    pattern_free(literal);
    pattern_free(expression);
}

const struct trace *view_matches(const struct view *view) {
    const struct answer *answer = survey_answer(&view->survey, TOPIC_MATCHES);
    return answer && survey_current(&view->survey, TOPIC_MATCHES) ? answer->filtered : NULL;
}

void view_set_trace(struct view *view, struct trace *trace) {
    /* An earlier row moves time zero; what the user is looking at must stay where it is. */
    int64_t by_ns = view->placed ? view->zero_ns - trace->zero_ns : 0;
    view->placed = true;
    view->zero_ns = trace->zero_ns;
    view->viewport.span = span_shift(view->viewport.span, by_ns);
    view->drag.span = span_shift(view->drag.span, by_ns);
    for (int i = 0; i < view->viewport.count; i++)
        view->viewport.history[i] = span_shift(view->viewport.history[i], by_ns);
    if (span_exists(view->range)) view->range = span_shift(view->range, by_ns);
    struct item *item = &view->selection.item;
    if (view->selection.type == SELECTED_ITEM)
        item->span = span_shift(item->span, trace->lanes.at[item->lane].shift_ns -
                                                view->source->lanes.at[item->lane].shift_ns);

    trace_release(view->source);
    view->trace = view->source = trace;
    viewport_set_extent(&view->viewport, trace->extent_ns);
    if (!vec_extend(&view->tints, trace->kinds.count)) view->tints.count = 0;
    for (size_t kind = 0; kind < view->tints.count; kind++)
        if (view->tints.at[kind].name != trace->kinds.at[kind].name)
            view->tints.at[kind] =
                (struct tint){trace->kinds.at[kind].name, colour_of_name(trace->kinds.at[kind].name)};
    view_rematch(view);
}

void view_keep_matching(struct view *view, const struct pattern *lanes, const struct pattern *kinds) {
    view->hiding += trace_mark_unmatched(view->source, lanes, kinds, &view->hidden_lanes, &view->hidden_kinds);
}

int view_hovered(const struct view *view) {
    for (size_t i = view->layout.hotspots.count; i-- > 0;)
        if (box_holds(view->layout.hotspots.at[i].box, view->pointer_x, view->pointer_y)) return (int)i;
    return -1;
}

bool view_is_large(const struct view *view) {
    return view->trace && view->trace->count > SMALL_TRACE;
}

struct span view_focus(const struct view *view) {
    return span_clip(span_exists(view->range) ? view->range : view->viewport.span, trace_span(view->trace));
}

bool view_hotspot(struct view *view, struct box box, enum action action, uint32_t argument) {
    return !view->figure && vec_push(&view->layout.hotspots, (struct hotspot){box, action, argument}) &&
           box_holds(box, view->pointer_x, view->pointer_y);
}

struct label view_amount(const struct view *view, int64_t amount) {
    return view->trace->unitless ? format_amount((double)amount) : format_duration(amount);
}

static void choose_shown(struct view *view) {
    bool hides = flag_any(&view->hidden_lanes) || flag_any(&view->hidden_kinds);
    struct question question = {hides ? view->source : NULL, .revision = view->hiding,
                                .hidden_lanes = &view->hidden_lanes, .hidden_kinds = &view->hidden_kinds};
    survey_ask(&view->survey, TOPIC_SHOWN, question,
               view->loading && view->survey.inquiries[TOPIC_SHOWN].job.started ? ASK_GENTLY : ASK_AND_WAIT);
    const struct answer *answer = survey_answer(&view->survey, TOPIC_SHOWN);
    view->trace = answer && answer->question.trace == view->source ? answer->filtered : view->source;
}

/* While a large trace loads, a survey is worth its cost again only when the trace has grown by much. */
static enum urgency urgency_of(const struct view *view, enum topic topic, struct span range) {
    const struct trace *trace = view->trace;
    const struct answer *last = survey_answer(&view->survey, topic);
    double intervals = (double)trace->count * (double)(span_ns(range) + 1) / (double)(trace->extent_ns + 1);
    if (intervals <= SMALL_TRACE) return view->loading ? ASK_GENTLY : ASK_AND_WAIT;
    if (view->loading) return !last || trace->count / 4 >= last->question.trace->count ? ASK_GENTLY : ASK_LATER;
    return view->moving && topic == TOPIC_VIEW ? ASK_LATER : ASK_NOW;
}

static void ask(struct view *view, enum topic topic, bool wanted, struct question question) {
    question.trace = wanted ? view->trace : NULL;
    enum urgency urgency = urgency_of(view, topic, question.range);
    /* While loading, a job that is under way finishes: there would otherwise never be an answer. */
    if (view->loading && view->survey.inquiries[topic].job.started) urgency = ASK_GENTLY;
    survey_ask(&view->survey, topic, question, urgency);
}

static void ask_survey(struct view *view) {
    const struct trace *trace = view->trace;
    const struct layout *layout = &view->layout;
    struct span all = trace_span(trace), seen = span_clip(view->viewport.span, all),
                chosen = span_exists(view->range) ? view_focus(view) : all;
    bool timeline = !trace->annex->profile, tracks = timeline && layout->busy.height && span_ns(seen);
    int64_t column_ns = max64(span_ns(view->viewport.span) / max_int(layout->chart.width, 1), 1);
    struct question question = {.range = view_focus(view),
                                .messages = view->panel.tab == TAB_MESSAGES && layout->panel.width};
    if (tracks) question.series = (struct grid){seen, column_ns};
    if (view->heat && !view->fixed_heat && span_ns(seen)) {
        int64_t bucket_ns = round_step(product64(column_ns, (int64_t)(HEAT_CELL_PX * view->scale)));
        int64_t end_ns = min64(sum64(seen.end_ns / bucket_ns * bucket_ns, bucket_ns), all.end_ns);
        question.heat = (struct grid){{seen.start_ns / bucket_ns * bucket_ns, end_ns}, bucket_ns};
    }
    ask(view, TOPIC_VIEW, true, question);
    ask(view, TOPIC_WHOLE, !view->figure || !timeline,
        (struct question){.range = all,
                          .series = timeline && all.end_ns ? grid_of(all, OVERVIEW_BUCKETS)
                                                           : (struct grid){{0, 0}, 0}});
    ask(view, TOPIC_MATCHES, view_highlights(view),
        (struct question){.range = all, .revision = view->matching, .hidden_kinds = &view->unmatched});
    ask(view, TOPIC_HISTOGRAM, view->spotlight != NO_ID,
        (struct question){.range = chosen, .kind = view->spotlight});
    bool findings_begun = view->panel.tab == TAB_FINDINGS ||
                          (survey_answer(&view->survey, TOPIC_FINDINGS) && !span_exists(view->range));
    ask(view, TOPIC_FINDINGS, timeline && !view->loading && findings_begun, (struct question){.range = chosen});
}

void view_draw(struct view *view, struct draw_list *list) {
    draw_begin(list, view->width, view->height, view->scale, view->theme->chart);
    view->layout.hotspots.count = 0;
    if (view->source) choose_shown(view);
    layout_arrange(view, list);
    if (view->trace) {
        ask_survey(view);
        if (view->seek_hit && view_matches(view)) select_hit(view, 1);
        layout_arrange(view, list); /* the answers may have changed the lanes' order, or the view */
        ruler_draw(view, list);
        tracks_draw(view, list);
        draw_clip(list, view->layout.chart);
        bars_draw(view, list);
        ruler_draw_ends(view, list);
        arrows_draw(view, list);
        overlays_draw(view, list);
        labels_draw(view, list);
        draw_unclip(list);
    }
    panel_draw(view, list);
    frame_draw(view, list);
    if (view->trace) tooltip_draw(view, list);
    sheet_draw(view, list);
}
