/* gl_painter.h - paints draw lists with OpenGL 3.3. The chart goes to the GPU as one small texture of
 * columns, which shaders/cells.frag expands; only outlines, text and arrows are geometry. */
#ifndef LANEVIEW_APP_GL_PAINTER_H
#define LANEVIEW_APP_GL_PAINTER_H

#include <SDL.h>

#include "base/error.h"
#include "draw/list.h"

struct gl_painter;

/* Makes a context for the window. NULL if OpenGL 3.3 cannot be had. */
struct gl_painter *gl_painter_create(SDL_Window *window, struct error *error);
void gl_painter_free(struct gl_painter *painter);

struct measurer gl_painter_measurer(struct gl_painter *painter);
void gl_painter_paint(struct gl_painter *painter, const struct draw_list *list);

#endif
