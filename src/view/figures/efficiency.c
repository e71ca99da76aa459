#include "view/figures/efficiency.h"

#include <math.h>
#include <stdio.h>

#include "base/units.h"
#include "view/figures/heading.h"

enum { CURVES = 3 };
static const char *const CURVE_NAMES[CURVES] = {"load balance", "communication efficiency",
                                                "parallel efficiency"};
static const uint32_t CURVE_COLOURS[CURVES] = {0xFF4A8FEA, 0xFFE8913A, 0xFF35B383};

/* Where there are more iterations than points, a point stands for several, summed. */
static struct efficiency efficiency_at(const struct balance *balance, size_t point, size_t points) {
    struct useful_times sum = {0};
    for (size_t i = point * balance->iterations.count / points;
         i < (point + 1) * balance->iterations.count / points; i++) {
        const struct useful_times *part = &balance->iterations.at[i].figures;
        sum.mean_useful += part->mean_useful;
        sum.max_useful += part->max_useful;
        sum.max_elapsed += part->max_elapsed;
    }
    return efficiency_of(sum);
}

static void draw_curves(struct draw_list *list, struct box plot, const struct balance *balance) {
    size_t points = min_size(balance->iterations.count, (size_t)max_int(plot.width / 3, 1));
    struct point last[CURVES] = {{NAN, NAN}, {NAN, NAN}, {NAN, NAN}};
    int dot = points * 12 < (size_t)plot.width ? PX(2) : PX(1);
    for (size_t i = 0; i < points; i++) {
        struct efficiency efficiency = efficiency_at(balance, i, points);
        double values[CURVES] = {efficiency.load_balance, efficiency.communication, efficiency.parallel};
        for (size_t curve = CURVES; curve-- > 0;) {
            struct point point = {
                (float)(plot.x + ((double)i + 0.5) * plot.width / (double)points),
                isfinite(values[curve])
                    ? (float)(box_bottom(plot) - fmax(fmin(values[curve], 1), 0) * plot.height)
                    : NAN};
            if (isfinite(point.y) && isfinite(last[curve].y))
                draw_line(list, last[curve], point, CURVE_COLOURS[curve]);
            if (isfinite(point.y))
                draw_rect(list, (struct box){(int)point.x - dot, (int)point.y - dot, 2 * dot + 1, 2 * dot + 1},
                          CURVE_COLOURS[curve]);
            last[curve] = point;
        }
    }
}

void chart_iterations(struct draw_list *list, const struct theme *theme, struct box box,
                      const struct balance *balance) {
    draw_rect(list, box_cut_top(&box, 1), theme->rule);
    box = box_inset(box, PX(14), PX(4));
    struct box head = box_cut_top(&box, PX(28));
    box_cut_left(&head, draw_text(list, head, FONT_BOLD, ALIGN_LEFT, theme->text, "Efficiency per iteration") +
                            PX(24));
    if (!(balance->iterated.max_elapsed > 0)) {
        const char *why =
            balance->iterations.count ? balance->iterations.at[0].missing : balance->no_iterations;
        char text[300];
        snprintf(text, sizeof text, "n/a: %s", why ? why : "there are no iterations");
        draw_paragraph(list, box, FONT_BODY, theme->dim, text);
        return;
    }
    struct efficiency total = efficiency_of(balance->iterated);
    double totals[CURVES] = {total.load_balance, total.communication, total.parallel};
    for (size_t curve = 0; curve < CURVES && head.width > PX(60); curve++) {
        struct box swatch = box_cut_left(&head, PX(16));
        draw_rect(list, (struct box){swatch.x, box_middle(swatch) - PX(5), PX(10), PX(10)},
                  CURVE_COLOURS[curve]);
        box_cut_left(
            &head,
            draw_text(list, head, FONT_SMALL, ALIGN_LEFT, theme->dim,
                      label_printf("%s %s", CURVE_NAMES[curve], format_percent(totals[curve]).text).text) +
                PX(18));
    }
    box_cut_top(&box, PX(8));
    struct box names = box_cut_bottom(&box, PX(22)), axis = box_cut_left(&box, PX(46));
    box_cut_left(&names, axis.width);
    for (int percent = 0; percent <= 100; percent += box.height > PX(90) ? 25 : 50) {
        int y = box_bottom(box) - box.height * percent / 100;
        draw_rect(list, (struct box){box.x, y, box.width, 1}, percent ? theme->grid : theme->rule);
        draw_text(list, (struct box){axis.x, y - PX(8), axis.width - PX(8), PX(16)}, FONT_SMALL, ALIGN_RIGHT,
                  theme->dim, label_printf("%d%%", percent).text);
    }
    draw_curves(list, box, balance);
    draw_text(list, box_cut_left(&names, names.width / 2), FONT_SMALL, ALIGN_LEFT, theme->dim,
              balance->iterations.at[0].name);
    draw_text(list, names, FONT_SMALL, ALIGN_RIGHT, theme->dim, vec_last(&balance->iterations).name);
}

void chart_balance(struct draw_list *list, const struct theme *theme, const char *title,
                   const struct balance *balance) {
    char verdict[400];
    balance_verdict(balance, verdict, sizeof verdict);
    struct box box = draw_heading(list, theme, title, verdict);
    chart_iterations(list, theme,
                     box_cut_bottom(&box, balance->iterated.max_elapsed > 0 ? box.height / 2 : PX(70)),
                     balance);
    box = box_inset(box, PX(14), PX(8));
    size_t count = balance->whole.max_elapsed > 0 ? balance->participants.count : 0;
    if (!count) return;
    struct label words = label_printf("Useful time of each %s, out of %s", balance->unit,
                                      format_duration((int64_t)fmin(balance->whole.max_elapsed, 0x1p62)).text);
    draw_text(list, box_cut_top(&box, PX(28)), FONT_BOLD, ALIGN_LEFT, theme->text, words.text);
    struct box names = box_cut_left(&box, PX(130));
    box_cut_right(&box, PX(70));
    size_t bars = min_size(count, (size_t)box.height);
    int free_y = 0;
    for (size_t i = 0; i < bars; i++) {
        double useful_ns = 0, pitch = fmin((double)box.height / (double)bars, PX(90));
        size_t first = i * count / bars, end = (i + 1) * count / bars;
        for (size_t j = first; j < end; j++)
            useful_ns += balance->participants.at[j].useful_ns / (double)(end - first);
        struct box bar = {box.x, box.y + (int)((double)i * pitch), box.width,
                          max_int((int)(pitch * 0.85 + 0.5), 1)};
        draw_rect(list, bar, theme->panel);
        draw_rect(
            list,
            box_cut_left(&bar, (int)(bar.width * fmax(fmin(useful_ns / balance->whole.max_elapsed, 1), 0))),
            CURVE_COLOURS[0]);
        if (bar.y < free_y) continue;
        draw_text(list, (struct box){names.x, bar.y, names.width - PX(6), bar.height}, FONT_SMALL, ALIGN_LEFT,
                  theme->dim, balance->participants.at[first].name);
        draw_text(list, (struct box){box_right(box), bar.y, PX(70), bar.height}, FONT_SMALL, ALIGN_RIGHT,
                  theme->dim, format_percent(useful_ns / balance->whole.max_elapsed).text);
        free_y = bar.y + PX(13);
    }
}
