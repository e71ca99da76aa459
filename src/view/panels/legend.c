#include "view/panels/legend.h"

#include "view/timeline/bars.h"

enum {
    MOST_ROWS = 4,
    PICTURE_PX_A_ROW = 130,
    SWATCH_PX = 16,
    GAP_PX = 20,
    LONGEST_NAME_PX = 300,
    MORE_PX = 100
};

struct legend_entry {
    const char *name;
    struct label amount;
    uint32_t colour;
};

/* False past the last. */
static bool entry_of_colouring(enum colouring colouring, const struct theme *theme, size_t index,
                               struct legend_entry *entry) {
    static const char *const LENGTH_NAMES[LENGTHS] = {"under ¼", "½",        "its kind's mean",
                                                      "2 ×",     "over 4 ×", "mixed"};
    bool by_class = colouring == COLOUR_BY_CLASS;
    if (index >= (by_class ? CLASS_COUNT : LENGTHS)) return false;
    *entry = by_class ? (struct legend_entry){CLASS_NAMES[index], .colour = colour_of_name(CLASS_NAMES[index])}
                      : (struct legend_entry){LENGTH_NAMES[index],
                                              .colour = length_colour(theme, (enum length)index)};
    return true;
}

static enum colouring colouring_of(const struct timeline *timeline) {
    return timeline->fixed_heat && timeline->fixed_heat->by_class ? COLOUR_BY_CLASS
                                                                  : timeline->document->colouring;
}

/* The kinds in view, with their self times; until those are known, the whole run's, without. */
static const struct answer *kinds_of(const struct timeline *timeline, bool *in_view) {
    const struct answer *answer = document_answer(timeline->document, TOPIC_VIEW);
    *in_view = answer && answer->question.order == KINDS_BY_SELF &&
               span_equal(answer->question.range,
                          span_clip(timeline->viewport.span, trace_span(timeline_trace(timeline))));
    return *in_view ? answer : document_answer(timeline->document, TOPIC_WHOLE);
}

static bool entry_at(const struct timeline *timeline, const struct theme *theme, size_t index,
                     struct legend_entry *entry) {
    const struct document *document = timeline->document;
    if (colouring_of(timeline) != COLOUR_BY_KIND)
        return entry_of_colouring(colouring_of(timeline), theme, index, entry);
    const struct document *simulated =
        document->other && document->other->is_simulated ? document->other : NULL;
    uint32_t added = (uint32_t)document->shown->kinds.count; /* a simulation may have one more */
    if (simulated && simulated->shown && simulated->shown->kinds.count > added && !index--) {
        *entry = (struct legend_entry){kind_label(simulated->shown, added),
                                       .colour = document_colour(simulated, theme, added)};
        return true;
    }
    bool in_view;
    const struct answer *answer = kinds_of(timeline, &in_view);
    uint32_t kind = answer && index < answer->kinds.count ? answer->kinds.at[index] : NO_ID;
    if (kind == NO_ID || document->shown->kinds.at[kind].hidden) return false;
    *entry = (struct legend_entry){kind_label(document->shown, kind),
                                   .colour = document_colour(document, theme, kind)};
    int64_t self_ns = answer->totals.kinds.at[kind].self_ns;
    if (in_view && self_ns && !timeline->other) entry->amount = document_amount(document, self_ns);
    return true;
}

static int name_width(const struct draw_list *list, const struct legend_entry *entry) {
    return min_int(draw_measure(list, FONT_SMALL, entry->name) + 1, PX(LONGEST_NAME_PX));
}

static int width_of(const struct draw_list *list, const struct legend_entry *entry) {
    return PX(SWATCH_PX) + name_width(list, entry) +
           (*entry->amount.text ? PX(6) + draw_measure(list, FONT_SMALL, entry->amount.text) : 0) + PX(GAP_PX);
}

static void draw_entry(const struct canvas *canvas, struct box box, const struct legend_entry *entry,
                       uint32_t ink) {
    struct draw_list *list = canvas->list;
    struct box swatch = box_cut_left(&box, PX(SWATCH_PX));
    draw_rect(list, (struct box){swatch.x, box_middle(swatch) - PX(5), PX(10), PX(10)}, entry->colour);
    draw_name(list, box_cut_left(&box, name_width(list, entry)), FONT_SMALL, ink, entry->name);
    box_cut_left(&box, PX(6));
    draw_text(list, box, FONT_SMALL, ALIGN_LEFT, canvas->theme->dim, entry->amount.text);
}

/* Returns how many rows are used. Without a canvas it only measures. */
static int flow_entries(const struct timeline *timeline, const struct draw_list *list,
                        const struct canvas *canvas, struct box area, int most_rows) {
    struct legend_entry entry, next;
    const struct theme *theme = canvas ? canvas->theme : &LIGHT_THEME;
    struct box row = {area.x, area.y, area.width, PX(LEGEND_ROW_PX)};
    int rows = 1;
    for (size_t i = 0; entry_at(timeline, theme, i, &entry); i++) {
        int width = width_of(list, &entry);
        if (width > row.width && row.x > area.x && rows < most_rows)
            row = (struct box){area.x, area.y + rows++ * row.height, area.width, row.height};
        if (i && rows == most_rows &&
            width + (entry_at(timeline, theme, i + 1, &next) ? PX(MORE_PX) : 0) > row.width) {
            if (canvas) draw_text(canvas->list, row, FONT_SMALL, ALIGN_LEFT, theme->dim, "and smaller ones");
            break;
        }
        struct box box = box_cut_left(&row, width);
        if (canvas) draw_entry(canvas, box, &entry, theme->text);
    }
    return rows;
}

int legend_height(const struct timeline *timeline, const struct draw_list *list, int width) {
    return PX(LEGEND_ROW_PX) * flow_entries(timeline, list, NULL, (struct box){0, 0, width - 2 * PX(14), 0},
                                            clamp_int(list->height / PX(PICTURE_PX_A_ROW), 1, MOST_ROWS));
}

void legend_draw(const struct timeline *timeline, const struct canvas *canvas, struct box area) {
    struct draw_list *list = canvas->list;
    if (area.height)
        flow_entries(timeline, list, canvas, box_inset(area, PX(14), 0), area.height / PX(LEGEND_ROW_PX));
}

void legend_draw_in_bar(enum colouring colouring, const struct canvas *canvas, struct box *bar) {
    struct legend_entry entry;
    for (size_t i = LENGTHS; colouring != COLOUR_BY_KIND && i-- > 0;)
        if (entry_of_colouring(colouring, canvas->theme, i, &entry))
            draw_entry(canvas, box_cut_right(bar, width_of(canvas->list, &entry)), &entry, canvas->theme->dim);
}
