#include "view/figures/differences.h"

#include <math.h>
#include <stdio.h>

#include "view/figures/heading.h"

void chart_changes(struct draw_list *list, const struct theme *theme, const struct comparison *comparison) {
    char text[1500];
    comparison_tell(comparison, text, sizeof text);
    struct box box = box_inset(draw_heading(list, theme,
                                            comparison->new->of_profile ? "Change on the busiest thread"
                                                                        : "Change on the critical path",
                                            ""),
                               PX(14), PX(10));
    box_cut_top(&box, draw_paragraph(list, box, FONT_BODY, theme->text, text) + PX(10));
    int name_px = min_int(PX(340), box.width / 3), half_px = max_int((box.width - name_px) / 2 - PX(90), 1);
    vec_each (kind, &comparison->kinds) {
        int64_t change_ns = kind_change_ns(kind), largest_ns = llabs(kind_change_ns(comparison->kinds.at));
        if (box.height < PX(26) || llabs(change_ns) <= largest_ns / 500) break;
        struct box row = box_cut_top(&box, PX(26));
        draw_text(list, box_cut_left(&row, name_px), FONT_BODY, ALIGN_LEFT, theme->text, kind->new.label);
        int middle = row.x + row.width / 2,
            width = max_int((int)((double)llabs(change_ns) / (double)largest_ns * half_px), 1);
        struct box bar = {change_ns < 0 ? middle - width : middle + 1, row.y + PX(4), width,
                          row.height - PX(8)};
        draw_rect(list, (struct box){middle, row.y, 1, row.height}, theme->rule);
        draw_rect(list, bar, kind->moved ? theme->neutral : colour_of_change(theme, change_ns < 0 ? -1 : 1));
        draw_text(
            list,
            (struct box){change_ns < 0 ? bar.x - PX(90) : box_right(bar) + PX(6), row.y, PX(84), row.height},
            FONT_SMALL, change_ns < 0 ? ALIGN_RIGHT : ALIGN_LEFT, theme->text, format_change(change_ns).text);
        if (kind->moved)
            draw_text(
                list,
                (struct box){change_ns < 0 ? middle + PX(8) : middle - PX(108), row.y, PX(100), row.height},
                FONT_SMALL, change_ns < 0 ? ALIGN_LEFT : ALIGN_RIGHT, theme->dim, "only moved");
    }
}

enum { IDEAL, SPEED_UP, BALANCE, COMMUNICATION, COMPUTATION, GLOBAL, CURVES };

static const struct curve {
    const char *name;
    uint32_t colour;
} STYLES[CURVES] = {{"ideal", 0xFF9AA5BA},         {"measured", 0xFF4A8FEA},    {"load balance", 0xFF4A8FEA},
                    {"communication", 0xFFE8913A}, {"computation", 0xFFB06AD9}, {"global", 0xFF35B383}};

/* Threads have a logarithmic axis, and so has speed-up. */
struct plot {
    struct box box;
    struct scaling scaling;
    int first, end; /* its curves */
    double left, right, low, high;
};

static double value_of(const struct plot *plot, size_t run, int curve) {
    struct scaling_point point = scaling_point(plot->scaling, run);
    struct efficiency factors = plot->scaling.runs[run].efficiency;
    double values[CURVES] = {log2(point.ideal_speed_up), log2(point.speed_up), factors.load_balance,
                             factors.communication,      point.computation,    point.global};
    return values[curve];
}

static double place_of(const struct plot *plot, size_t run) {
    return scaling_varies(plot->scaling) ? log2((double)max64(plot->scaling.runs[run].capacity, 1))
                                         : (double)run;
}

static struct point point_of(const struct plot *plot, size_t run, double value) {
    return (struct point){
        (float)(plot->box.x +
                (place_of(plot, run) - plot->left) / (plot->right - plot->left) * plot->box.width),
        (float)(box_bottom(plot->box) - (value - plot->low) / (plot->high - plot->low) * plot->box.height)};
}

static void find_bounds(struct plot *plot) {
    plot->left = plot->right = place_of(plot, 0);
    plot->high = 1;
    for (size_t run = 0; run < plot->scaling.count; run++) {
        plot->left = fmin(plot->left, place_of(plot, run));
        plot->right = fmax(plot->right, place_of(plot, run));
        for (int curve = plot->first; curve < plot->end; curve++) {
            double value = value_of(plot, run, curve);
            if (!isfinite(value)) continue;
            plot->low = fmin(plot->low, floor(value));
            plot->high = fmax(plot->high, plot->first == IDEAL ? ceil(value) : ceil(4 * value) / 4);
        }
    }
    plot->right = fmax(plot->right, plot->left + 0.01);
}

static void draw_axes(struct draw_list *list, const struct theme *theme, const struct plot *plot) {
    double step =
        plot->first == IDEAL ? ceil((plot->high - plot->low) / 8) : ceil((plot->high - plot->low) / 2) / 4;
    for (int line = 0; plot->low + line * step <= plot->high; line++) {
        double value = plot->low + line * step;
        int y = (int)point_of(plot, 0, value).y;
        draw_rect(list, (struct box){plot->box.x, y, plot->box.width, 1}, theme->grid);
        draw_text(
            list, (struct box){plot->box.x - PX(66), y - PX(8), PX(56), PX(16)}, FONT_SMALL, ALIGN_RIGHT,
            theme->dim,
            (plot->first == IDEAL ? label_printf("%g ×", exp2(value)) : label_printf("%.0f%%", 100 * value))
                .text);
    }
    for (size_t run = 0; run < plot->scaling.count; run++)
        draw_text(
            list,
            (struct box){(int)point_of(plot, run, 0).x - PX(40), box_bottom(plot->box) + PX(6), PX(80), PX(16)},
            FONT_SMALL, ALIGN_CENTRE, theme->dim,
            format_count(scaling_varies(plot->scaling) ? plot->scaling.runs[run].capacity : (int64_t)run + 1)
                .text);
    draw_text(list, (struct box){plot->box.x, box_bottom(plot->box) + PX(24), plot->box.width, PX(16)},
              FONT_SMALL, ALIGN_CENTRE, theme->dim, scaling_varies(plot->scaling) ? "threads or ranks" : "run");
}

static void draw_plot(struct draw_list *list, const struct theme *theme, struct plot plot, const char *title) {
    struct box head = box_cut_top(&plot.box, PX(44));
    box_cut_left(&head, draw_text(list, head, FONT_BOLD, ALIGN_LEFT, theme->text, title) + PX(16));
    box_cut_left(&plot.box, PX(60));
    box_cut_right(&plot.box, PX(30));
    box_cut_bottom(&plot.box, PX(46));
    find_bounds(&plot);
    draw_axes(list, theme, &plot);
    for (int curve = plot.first; curve < plot.end; curve++) {
        draw_rect(list, (struct box){box_cut_left(&head, PX(14)).x, box_middle(head) - PX(5), PX(10), PX(10)},
                  STYLES[curve].colour);
        box_cut_left(&head,
                     draw_text(list, head, FONT_SMALL, ALIGN_LEFT, theme->dim, STYLES[curve].name) + PX(12));
        struct point last = {NAN, NAN};
        for (size_t run = 0; run < plot.scaling.count; run++) {
            struct point point = point_of(&plot, run, value_of(&plot, run, curve));
            if (isfinite(point.y) && isfinite(last.y)) draw_line(list, last, point, STYLES[curve].colour);
            if (isfinite(point.y))
                draw_rect(list, (struct box){(int)point.x - PX(3), (int)point.y - PX(3), PX(7), PX(7)},
                          STYLES[curve].colour);
            last = point;
        }
    }
}

void chart_scaling(struct draw_list *list, const struct theme *theme, struct scaling scaling) {
    char text[500];
    snprintf(text, sizeof text, "against %.400s", scaling.runs->name);
    struct box box = box_inset(
        draw_heading(list, theme, scaling.weak ? "Weak scaling" : "Strong scaling", text), PX(14), PX(4));
    draw_plot(list, theme,
              (struct plot){.box = box_cut_left(&box, box.width * 45 / 100), scaling, IDEAL, BALANCE},
              scaling.weak ? "Scaled speed-up" : "Speed-up");
    draw_plot(list, theme, (struct plot){.box = box, scaling, BALANCE, CURVES}, "Efficiency");
}
