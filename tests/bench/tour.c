#include "tour.h"

#include <unistd.h>

#include "app/gl.h"
#include "base/assets.h"

/* Without a display a swap waits for nothing, and a frame would seem to be over before the GPU has begun. */
static void finish_drawing(void) {
    if (!strcmp(SDL_GetCurrentVideoDriver(), "offscreen"))
        ((PFNGLFINISHPROC)SDL_GL_GetProcAddress("glFinish"))();
}

void step(struct app *app, int wait_ms) {
    app_step(app, wait_ms);
    if (app->viewer.quitting) exit(1); /* SDL turns an interrupt into an event */
    finish_drawing();
}

void keep(timed_index_vec *times, int64_t ns) {
    if (!vec_push(times, (struct timed_index){ns, 0})) exit(1);
}

void record(timed_index_vec *times, int64_t start_ns) {
    keep(times, monotonic_ns() - start_ns);
}

void type(struct app *app, const char *keys, timed_index_vec *times) {
    for (; *keys; keys++) {
        int64_t start_ns = monotonic_ns();
        SDL_Event event = {.text = {.type = SDL_TEXTINPUT, .text = {*keys}}};
        if (*keys == '\t' || *keys == '\r' || *keys == '\33')
            event = (SDL_Event){.key = {.type = SDL_KEYDOWN, .keysym.sym = *keys}};
        SDL_PushEvent(&event);
        step(app, 0);
        record(times, start_ns);
    }
}

void settle(struct app *app, timed_index_vec *times) {
    for (int quiet = 0; quiet < 30; quiet++) {
        int64_t frames = app->frames, start_ns = monotonic_ns();
        step(app, 0);
        if (app->frames > frames) record(times, start_ns);
        for (size_t i = 0; i < TOPIC_COUNT; i++)
            quiet =
                app->frames > frames || questions_working(&app->viewer.view.document.questions, i) ? 0 : quiet;
        usleep(10000);
    }
}

void tour(struct app *app, timed_index_vec *times) {
    struct view *view = &app->viewer.view;
    const struct trace *trace = view->document.shown;
    struct item item;
    if (!item_near(trace, vec_last(&trace->lane_order), 0, trace->extent_ns / 2, INT64_MAX - 1, &item)) exit(1);
    int64_t target_ns = item.span.start_ns;
    int levels = 0;
    for (; span_ns(view->timeline.viewport.span) > SHORTEST_VIEW_NS; levels++) {
        view->controls.pointer.x = (int)axis_x(&view->timeline.layout.axis, target_ns);
        type(app, "+da", times);
    }
    while (levels--)
        type(app, "-ad", times);
}

void time_bare_quad(struct app *app, timed_index_vec *times) {
    static const char FRAGMENT[] =
        "#version 330 core\nuniform sampler2D image; in vec2 place; out vec4 pixel; void main() { pixel = texture(image, place); }";
    static const float QUAD[][5] = {{0, 0, 0, 0}, {1, 0, 1, 0}, {0, 1, 0, 1}, {1, 1, 1, 1}};
    struct gl gl;
    struct error error;
    void *pixels = calloc((size_t)WIDTH * HEIGHT, 4);
    GLuint program = pixels && gl_load(&gl, &error) ? gl_program(&gl, asset_quad_vert, FRAGMENT, &error) : 0;
    if (!program) exit(1);
    gl.UseProgram(program);
    gl.Uniform2f(gl.GetUniformLocation(program, "window_size"), 1, 1);
    gl_texture(&gl, GL_NEAREST);
    gl.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    gl.BufferData(GL_ARRAY_BUFFER, sizeof QUAD, QUAD, GL_STATIC_DRAW);
    gl.Disable(GL_BLEND);
    gl.Disable(GL_SCISSOR_TEST);
    for (int i = 0; i < 100; i++) {
        int64_t start_ns = monotonic_ns();
        gl.DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        SDL_GL_SwapWindow(app->screen.window);
        finish_drawing();
        record(times, start_ns);
    }
    free(pixels);
}
