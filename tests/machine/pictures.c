/* pictures.c - one draw list, painted by the shaders and by cairo. Bars and rectangles must agree in every
 * pixel. Text and slanted lines come from other rasterisers, so those are compared by the mean colour of small
 * tiles. */
#include "machine.h"

#include <png.h>

#include "app/gl.h"
#include "app/gl_painter.h"
#include "draw/paint.h"

enum {
    SHOT_WIDTH = 1600,
    SHOT_HEIGHT = 900,
    PIXELS = SHOT_WIDTH * SHOT_HEIGHT,
    ROUNDING_LEVELS = 2, /* of 255: OpenGL leaves open how blending rounds */
    TILE_PX = 20,
    TILE_LEVELS = 6 /* sound painters differ by 1, with room left for a GPU that filters otherwise */
};

static const struct scene {
    const char *name, *input, *keys;
} SCENES[] = {{"whole", "cosmo-64threads", "0"},
              {"zoomed", "cosmo-64threads", "0++++++++++++"},
              {"path", "blast-2ranks", "z"},
              {"tree", "blast-2ranks", "t2"}};

/* They lie one above the other in the picture that is kept. */
struct shots {
    uint32_t gl[PIXELS], software[PIXELS], difference[PIXELS];
};

static bool paint_both(struct screen *screen, const struct draw_list *list, struct shots *shots) {
    gl_painter_paint(screen->gl, list);
    ((PFNGLREADPIXELSPROC)SDL_GL_GetProcAddress("glReadPixels"))(0, 0, SHOT_WIDTH, SHOT_HEIGHT, GL_BGRA,
                                                                 GL_UNSIGNED_INT_8_8_8_8_REV, shots->software);
    for (size_t y = 0; y < SHOT_HEIGHT; y++)
        memcpy(shots->gl + y * SHOT_WIDTH, shots->software + (SHOT_HEIGHT - 1 - y) * SHOT_WIDTH,
               SHOT_WIDTH * sizeof *shots->gl);
    return paint_pixels(list, screen->fonts, shots->software, SHOT_WIDTH * sizeof *shots->software);
}

static int excess(const struct shots *shots, size_t pixel, int channel) {
    return (int)(shots->gl[pixel] >> 8 * channel & 0xFF) - (int)(shots->software[pixel] >> 8 * channel & 0xFF);
}

static int levels_apart(const struct shots *shots, size_t pixel) {
    return max_int(abs(excess(shots, pixel, 0)),
                   max_int(abs(excess(shots, pixel, 1)), abs(excess(shots, pixel, 2))));
}

static int worst_tile(const struct shots *shots) {
    int sums[SHOT_HEIGHT / TILE_PX][SHOT_WIDTH / TILE_PX][3] = {{{0}}}, worst = 0;
    for (size_t i = 0; i < PIXELS; i++)
        for (int channel = 0; channel < 3; channel++)
            sums[i / SHOT_WIDTH / TILE_PX][i % SHOT_WIDTH / TILE_PX][channel] += excess(shots, i, channel);
    for (size_t y = 0; y < COUNT_OF(sums); y++)
        for (size_t x = 0; x < COUNT_OF(*sums); x++)
            for (int channel = 0; channel < 3; channel++)
                worst = max_int(worst, abs(sums[y][x][channel]) / (TILE_PX * TILE_PX));
    return worst;
}

static bool save(struct shots *shots, const struct machine *machine, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.png", machine->results, name);
    for (size_t i = 0; i < PIXELS; i++) {
        shots->difference[i] = 0xFF000000 | 0x010101U * (unsigned)levels_apart(shots, i);
        shots->gl[i] |= 0xFF000000;
        shots->software[i] |= 0xFF000000;
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = SHOT_WIDTH,
                       .height = 3 * SHOT_HEIGHT,
                       .format = PNG_FORMAT_BGRA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    return png_image_write_to_file(&image, path, 0, shots, 0, NULL);
}

static void keep_only_boxes(struct draw_list *list) {
    size_t kept = 0;
    vec_each (command, &list->commands)
        if (command->op == DRAW_RECT || command->op == DRAW_CELLS || command->op == DRAW_CLIP)
            list->commands.at[kept++] = *command;
    list->commands.count = kept;
}

static bool check_scene(const struct machine *machine, const struct scene *scene, struct shots *shots) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/data/%s", machine->kit, scene->input);
    struct app app;
    timed_index_vec times = {0};
    open_offscreen(&app, &(const char *){path}, SHOT_WIDTH, SHOT_HEIGHT);
    type(&app, scene->keys, &times);
    settle(&app, &times);
    vec_free(&times);

    struct draw_list *list = &app.viewer.list;
    bool painted = paint_both(&app.screen, list, shots) && save(shots, machine, scene->name);
    int tile = worst_tile(shots), wrong = 0;
    keep_only_boxes(list);
    painted &= paint_both(&app.screen, list, shots);
    for (size_t i = 0; i < PIXELS; i++)
        wrong += levels_apart(shots, i) > ROUNDING_LEVELS;
    app_close(&app);

    add_row(label_printf("%s.png: bars", scene->name).text, label_printf("%d pixels differ", wrong).text,
            "software; limit 0",
            !painted ? "NOT WRITTEN"
            : wrong  ? "DIFFERENT"
                     : "same");
    add_row(label_printf("%s.png: with text and lines", scene->name).text,
            label_printf("%d levels in the worst tile", tile).text,
            label_printf("software; limit %d", TILE_LEVELS).text, tile > TILE_LEVELS ? "DIFFERENT" : "same");
    return painted && !wrong && tile <= TILE_LEVELS;
}

bool check_pictures(const struct machine *machine) {
    struct shots *shots = malloc(sizeof *shots);
    bool same = shots;
    for (size_t i = 0; shots && i < COUNT_OF(SCENES); i++)
        same &= check_scene(machine, &SCENES[i], shots);
    free(shots);
    return same;
}
