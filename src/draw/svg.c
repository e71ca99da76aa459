/* svg.c - writes the draw list as SVG. cairo's own would turn text into outlines, and be many times larger. */
#include "base/text.h"
#include "draw/paint.h"
#include "draw/runs.h"

static void write_colour(FILE *out, const char *property, uint32_t colour) {
    fprintf(out, " %s=\"#%06x\"", property, colour & 0xFFFFFF);
    if (colour >> 24 != 0xFF) fprintf(out, " %s-opacity=\"%.2f\"", property, (colour >> 24) / 255.0);
}

static bool write_cells(const struct draw_list *list, size_t *index, FILE *out) {
    colour_run_vec runs = {0};
    bool ok = runs_gather(list, index, &runs);
    struct box last = {0};
    for (size_t i = 0; ok && i < runs.count; i++) {
        bool first = !i || runs.at[i - 1].colour != runs.at[i].colour;
        struct box box = run_box(runs.at[i]);
        if (first)
            fprintf(out, "<path fill=\"#%06x\" shape-rendering=\"crispEdges\" d=\"M%d %d",
                    (unsigned)runs.at[i].colour, box.x, box_bottom(box));
        else
            fprintf(out, "m%d %d", box.x - last.x, box_bottom(box) - box_bottom(last));
        fprintf(out, "v-%dh%dv%dz", box.height, box.width, box.height);
        if (i + 1 == runs.count || runs.at[i + 1].colour != runs.at[i].colour) fputs("\"/>\n", out);
        last = box;
    }
    vec_free(&runs);
    return ok;
}

/* Neighbouring rectangles of one colour share a path. */
static void write_rects(const struct draw_list *list, size_t *index, FILE *out) {
    const struct draw_command *first = &list->commands.at[*index], *command = first,
                              *end = list->commands.at + list->commands.count;
    fputs("<path", out);
    write_colour(out, "fill", first->colour);
    fputs(" d=\"", out);
    for (; command < end && command->op == DRAW_RECT && command->colour == first->colour; command++)
        fprintf(out, "M%d %dh%dv%dh-%dz", command->box.x, command->box.y, command->box.width,
                command->box.height, command->box.width);
    fputs("\"/>\n", out);
    *index += (size_t)(command - first) - 1;
}

static void write_text(const struct draw_list *list, const struct draw_command *command, FILE *out) {
    static const char *const ANCHORS[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    fprintf(out, "<text x=\"%d\" y=\"%d\" font-size=\"%d\"%s%s",
            command->box.x + command->box.width * (int)command->align / 2, command->box.y,
            list->font_px[command->font], command->font == FONT_BOLD ? " font-weight=\"bold\"" : "",
            ANCHORS[command->align]);
    write_colour(out, "fill", command->colour);
    fputc('>', out);
    text_print_xml(out, list->strings.at + command->offset);
    fputs("</text>\n", out);
}

static void write_outline(const struct draw_list *list, const struct draw_command *command, FILE *out) {
    const struct point *points = command->points;
    fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f", points[0].x, points[0].y, points[1].x, points[1].y);
    if (command->op == DRAW_LINE)
        fprintf(out, "\" stroke-width=\"%g\"", list->scale);
    else
        fprintf(out, "L%.1f %.1fz\"", points[2].x, points[2].y);
    write_colour(out, command->op == DRAW_LINE ? "stroke" : "fill", command->colour);
    fputs("/>\n", out);
}

bool paint_svg(const struct draw_list *list, FILE *out, int id) {
    fprintf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %d %d\" font-family=\"" FONT_FAMILY
        ", Verdana, sans-serif\" xml:space=\"preserve\">\n",
        (double)list->width / list->scale, (double)list->height / list->scale, list->width, list->height);
    if (list->background >> 24)
        fprintf(out, "<rect width=\"%d\" height=\"%d\" fill=\"#%06x\"/>\n", list->width, list->height,
                list->background & 0xFFFFFF);
    fputs("<g>\n", out);
    bool ok = true;
    for (size_t i = 0; ok && i < list->commands.count; i++) {
        const struct draw_command *command = &list->commands.at[i];
        switch (command->op) {
        case DRAW_RECT: write_rects(list, &i, out); break;
        case DRAW_CELLS: ok = write_cells(list, &i, out); break;
        case DRAW_TEXT: write_text(list, command, out); break;
        case DRAW_CLIP:
            fprintf(
                out,
                "</g><clipPath id=\"c%d-%zu\"><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/></clipPath><g clip-path=\"url(#c%d-%zu)\">\n",
                id, i, command->box.x, command->box.y, command->box.width, command->box.height, id, i);
            break;
        default: write_outline(list, command, out);
        }
    }
    fputs("</g></svg>\n", out);
    return ok;
}
