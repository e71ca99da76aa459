#include "app/screen.h"

#include <math.h>
#include <unistd.h>

#include "app/gl_painter.h"
#include "base/text.h"
#include "base/units.h"
#include "draw/paint.h"

enum { LEAST_WIDTH = 200, LEAST_HEIGHT = 100 };

/* Without a display SDL falls back on drivers that show nothing, which would leave an invisible window. */
static bool start_video(bool offscreen, struct error *error) {
    if (offscreen) return !SDL_VideoInit("offscreen") || FAIL(error, "%s", SDL_GetError());
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    bool named = getenv("DISPLAY") || getenv("WAYLAND_DISPLAY");
    const char *driver = named && !SDL_Init(SDL_INIT_VIDEO) ? SDL_GetCurrentVideoDriver() : NULL;
    if (driver && strcmp(driver, "offscreen") && strcmp(driver, "dummy")) return true;
    SDL_Quit();
    return FAIL(
        error,
        "there is no display to open a window on%s. `laneview render INPUT -o picture.png` draws the picture and `laneview stats INPUT` "
        "prints the totals without one; over ssh, try `ssh -X`",
        named ? " (the one named does not answer)" : "");
}

/* X11 has no scale of its own, so there it comes from the desktop's setting. Hardware may report any density,
 * so that is believed only of a screen with very many pixels. */
static float desktop_scale(void) {
    const char *setting = getenv("LANEVIEW_SCALE") ? getenv("LANEVIEW_SCALE") : getenv("GDK_SCALE");
    double scale;
    float dpi;
    if (setting && parse_real(setting, 0.5, 4, &scale)) return (float)scale;
    SDL_Rect bounds;
    return !strcmp(SDL_GetCurrentVideoDriver(), "x11") && !SDL_GetDisplayBounds(0, &bounds) &&
                   bounds.h >= 1600 && !SDL_GetDisplayDPI(0, NULL, &dpi, NULL) && dpi >= 140
               ? fminf(roundf(dpi / 48) / 2, 3)
               : 1;
}

static bool open_window(struct screen *screen, int width, int height, uint32_t flags) {
    SDL_Rect room;
    if (SDL_GetDisplayUsableBounds(0, &room)) room = (SDL_Rect){0, 0, DEFAULT_WIDTH, DEFAULT_HEIGHT};
    width = width ? width : min_int((int)(DEFAULT_WIDTH * desktop_scale()), room.w);
    height = height ? height : min_int((int)(DEFAULT_HEIGHT * desktop_scale()), room.h);
    screen->window = SDL_CreateWindow("laneview", (int)SDL_WINDOWPOS_CENTERED, (int)SDL_WINDOWPOS_CENTERED,
                                      width, height, flags | SDL_WINDOW_RESIZABLE);
    if (screen->window)
        SDL_SetWindowMinimumSize(screen->window, min_int(LEAST_WIDTH, width), min_int(LEAST_HEIGHT, height));
    return screen->window;
}

static bool open_gl(struct screen *screen, int width, int height, struct error *error) {
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    for (SDL_GLattr channel = SDL_GL_RED_SIZE; channel <= SDL_GL_BLUE_SIZE; channel++)
        SDL_GL_SetAttribute(channel, 8);
    if (!open_window(screen, width, height, SDL_WINDOW_OPENGL | SDL_WINDOW_ALLOW_HIGHDPI | SDL_WINDOW_HIDDEN))
        return FAIL(error, "%s", SDL_GetError());
    if ((screen->gl = gl_painter_create(screen->window, error))) {
        SDL_ShowWindow(screen->window);
        return true;
    }
    SDL_DestroyWindow(screen->window);
    screen->window = NULL;
    return false;
}

/* On X11, SDL would go through OpenGL for a window's pixels although it need not. On Wayland it has no other
 * way, but makes do with any version. */
static void open_software(struct screen *screen, int width, int height, struct error *error) {
    SDL_GL_ResetAttributes();
    if (!strcmp(SDL_GetCurrentVideoDriver(), "x11")) SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    if (open_window(screen, width, height, 0) && SDL_GetWindowSurface(screen->window)) return;
    error_set(error, "cannot open a window: %s%s", SDL_GetError(),
              strcmp(SDL_GetCurrentVideoDriver(), "wayland")
                  ? ""
                  : ". On Wayland even software needs EGL; with XWayland, set SDL_VIDEODRIVER=x11");
    if (screen->window) SDL_DestroyWindow(screen->window);
    screen->window = NULL;
}

/* Fonts are opened, and a driver compiles its shaders or reads them from its cache, when they are first drawn
 * with. That would stop the window in the midst of a load, for as long as a busy disk takes. So a frame that
 * nobody sees draws with all of them first. */
static void warm_up(struct screen *screen) {
    enum { SIDE_PX = 100 };
    struct draw_list list = {.measurer = screen_measurer(screen)};
    struct box all = {0, 0, SIDE_PX, SIDE_PX};
    draw_begin(&list, SIDE_PX, SIDE_PX, screen->scale, 0);
    draw_rect(&list, all, 0xFF000000);
    draw_rect(&list, all, 0x80000000);
    draw_cells(&list, all);
    for (enum font font = 0; font < FONT_COUNT; font++)
        draw_text(&list, all, font, ALIGN_LEFT, 0xFF000000, "a");
    uint32_t pixels[SIDE_PX][SIDE_PX];
    if (screen->gl)
        gl_painter_paint(screen->gl, &list);
    else
        paint_pixels(&list, screen->fonts, pixels, sizeof *pixels);
    draw_free(&list);
}

bool screen_open(struct screen *screen, struct screen_options options, struct error *error) {
    enum renderer renderer = options.renderer;
    int width = options.width, height = options.height;
    *screen = (struct screen){0};
    if (!start_video(options.offscreen, error)) return false;
    if (renderer != RENDERER_SOFTWARE && !open_gl(screen, width, height, error)) {
        if (renderer == RENDERER_AUTO)
            say("OpenGL 3.3 is not available (%s); painting in software", error->text);
        else
            error_set(error, "OpenGL 3.3 is not available (%s); --renderer software does without it",
                      error->text);
    }
    if (!screen->gl && renderer != RENDERER_GL) open_software(screen, width, height, error);
    if (screen->window && !(screen->fonts = fonts_create())) error_set(error, "out of memory");
    if (!screen->fonts) {
        screen_close(screen);
        return false;
    }
    screen_measure(screen);
    warm_up(screen);
    return true;
}

void screen_hide(struct screen *screen) {
    if (screen->window) SDL_HideWindow(screen->window);
    job_stop(&screen->saving.job);
}

void screen_close(struct screen *screen) {
    screen_hide(screen);
    draw_free(&screen->saving.list);
    SDL_free(screen->pasted);
    gl_painter_free(screen->gl);
    fonts_free(screen->fonts);
    SDL_FreeSurface(screen->canvas);
    if (screen->window) SDL_DestroyWindow(screen->window);
    /* No SDL_Quit. On X11, SDL wakes the window through a second connection, and a busy server may come to such
     * an event after the window has gone. Closing that connection would read the error, and Xlib would exit
     * with 1. */
    *screen = (struct screen){0};
}

void screen_measure(struct screen *screen) {
    int points;
    SDL_GetWindowSize(screen->window, &points, &screen->height);
    screen->width = points;
    if (screen->gl) SDL_GL_GetDrawableSize(screen->window, &screen->width, &screen->height);
    screen->pixels_per_point = (float)screen->width / (float)max_int(points, 1);
    screen->scale = screen->pixels_per_point > 1 ? screen->pixels_per_point : desktop_scale();
}

struct measurer screen_measurer(struct screen *screen) {
    return screen->gl ? gl_painter_measurer(screen->gl) : fonts_measurer(screen->fonts);
}

void screen_set_title(struct screen *screen, const char *title) {
    if (strcmp(title, SDL_GetWindowTitle(screen->window))) SDL_SetWindowTitle(screen->window, title);
}

bool screen_copy(void *context, const char *text) {
    (void)context;
    return !SDL_SetClipboardText(text);
}

/* cairo's fonts belong to one thread, so this has its own. */
static void save(void *context) {
    struct saving *saving = context;
    struct fonts *fonts = fonts_create();
    char path[64];
    for (int number = 1;
         snprintf(path, sizeof path, "laneview-%d.%s", number, saving->extension), !access(path, F_OK);)
        number++;
    if ((fonts || OUT_OF_MEMORY(&saving->notice)) && paint_file(&saving->list, fonts, path, &saving->notice))
        error_set(&saving->notice, "Saved %s", path);
    say("%s", saving->notice.text);
    fonts_free(fonts);
}

void screen_save(void *context, const struct draw_list *list, const char *extension, struct error *notice) {
    struct saving *saving = &((struct screen *)context)->saving;
    if (saving->job.started && !job_collect(&saving->job, 0)) {
        error_set(notice, "Nothing was saved: the last picture is still being written");
        return;
    }
    draw_free(&saving->list);
    saving->extension = extension;
    bool started = draw_copy(&saving->list, list) && job_start(&saving->job, save, saving, saving->waker);
    error_set(notice, started ? "Saving…" : "Nothing was saved: memory ran out");
}

bool screen_has_saved(struct screen *screen, struct error *notice) {
    if (!job_collect(&screen->saving.job, 0)) return false;
    *notice = screen->saving.notice;
    return true;
}

void screen_show(struct screen *screen, const struct draw_list *list) {
    if (screen->gl) {
        gl_painter_paint(screen->gl, list);
        SDL_GL_SwapWindow(screen->window);
        return;
    }
    if (!screen->canvas || screen->canvas->w != list->width || screen->canvas->h != list->height) {
        SDL_FreeSurface(screen->canvas);
        screen->canvas =
            SDL_CreateRGBSurfaceWithFormat(0, list->width, list->height, 32, SDL_PIXELFORMAT_RGB888);
    }
    SDL_Surface *surface = SDL_GetWindowSurface(screen->window);
    bool shown = surface && screen->canvas &&
                 paint_pixels(list, screen->fonts, screen->canvas->pixels, screen->canvas->pitch) &&
                 !SDL_BlitSurface(screen->canvas, NULL, surface, NULL) &&
                 !SDL_UpdateWindowSurface(screen->window);
    if (!shown && !screen->failed_to_show)
        say("warning: the window cannot be painted: %s", *SDL_GetError() ? SDL_GetError() : "out of memory");
    screen->failed_to_show = !shown;
}
