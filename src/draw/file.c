/* file.c - a picture file in the form that its name asks for. */
#include <strings.h>

#include "base/output.h"
#include "base/text.h"
#include "draw/paint.h"

static bool ends_in(const char *path, const char *extension) {
    return !strcasecmp(path_extension(path), extension);
}

bool is_picture_path(const char *path) {
    return ends_in(path, "png") || ends_in(path, "svg") || ends_in(path, "pdf");
}

bool paint_file(const struct draw_list *list, struct fonts *fonts, const char *path, struct error *error) {
    struct output output;
    if (!output_open(&output, path, error)) return false;
    if (ends_in(path, "svg")) fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", output.file);
    bool painted =
        !list->failed &&
        (ends_in(path, "svg") ? paint_svg(list, output.file, 0)
                              : (ends_in(path, "pdf") ? paint_pdf : paint_png)(list, fonts, output.file));
    if (!painted) error_set(error, "cannot draw %s: out of memory", path);
    return output_close(&output, painted, error);
}
