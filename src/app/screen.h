/* screen.h - a window that shows draw lists: through OpenGL 3.3, or painted in software without it. */
#ifndef LANEVIEW_APP_SCREEN_H
#define LANEVIEW_APP_SCREEN_H

#include <SDL.h>

#include "base/error.h"
#include "base/threads.h"
#include "draw/list.h"

enum renderer { RENDERER_AUTO, RENDERER_GL, RENDERER_SOFTWARE };

struct screen_options {
    enum renderer renderer;
    int width, height; /* 0 for the default */
    bool offscreen;    /* without a display, to measure and check OpenGL alone */
};

/* A picture on its way to the disk. */
struct saving {
    struct job job;
    struct draw_list list;
    const char *extension;
    struct waker waker; /* for the screen's owner to set */
    struct error notice;
};

struct gl_painter;
struct fonts;

struct screen {
    SDL_Window *window;
    struct gl_painter *gl; /* NULL in software */
    struct fonts *fonts;   /* cairo's, for software */
    SDL_Surface *canvas;
    int width, height; /* in device pixels */
    float pixels_per_point, scale;
    SDL_Point pointer; /* these two are as of the event being handled */
    unsigned modifiers;
    SDL_Scancode last_key;
    char *pasted; /* the clipboard, while the event being handled pastes it; or NULL */
    bool failed_to_show;
    struct saving saving;
};

/* False, with nothing left open, if there is no display. */
bool screen_open(struct screen *screen, struct screen_options options, struct error *error);
/* Takes the window away at once, and waits for a picture that is being saved. */
void screen_hide(struct screen *screen);
void screen_close(struct screen *screen);

/* Reads the window's size and scale again. */
void screen_measure(struct screen *screen);
struct measurer screen_measurer(struct screen *screen);
void screen_set_title(struct screen *screen, const char *title);
/* For a desktop, with the screen as its context. A picture is saved in the background, in the current folder,
 * under a name that is not taken. */
bool screen_copy(void *context, const char *text);
void screen_save(void *context, const struct draw_list *list, const char *extension, struct error *notice);

/* True, with what came of it, once for each picture. */
bool screen_has_saved(struct screen *screen, struct error *notice);

void screen_show(struct screen *screen, const struct draw_list *list);

#endif
