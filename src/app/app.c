#include "app/app.h"

#include <unistd.h>

#include "app/events.h"
#include "app/loading.h"
#include "app/perform.h"
#include "base/text.h"

enum { SETTLE_MS = 150, REST_MS = 350, LISTING_GRACE_MS = 3000, NS_PER_MS = 1000000 };

static void wake(void *context) {
    struct app *app = context;
    if (app->can_wake) SDL_PushEvent(&(SDL_Event){.type = app->wake_event});
}

/* Scripts and task bars can tell from the title whether the load has ended. */
static void set_title(struct app *app) {
    char title[512], *end = title;
    for (const char *name = app->view.document.shown ? app->view.document.shown->about.title
                                                     : app->view.document.name;
         *name && end < title + 400;)
        end += text_encode(text_next_visible(&name), end);
    snprintf(end, 100, "%s - laneview",
             app->view.document.loading || app->view.against.loading               ? " (loading)"
             : *app->view.document.failure.text || *app->view.against.failure.text ? " (error)"
                                                                                   : "");
    if (app->screen.window && strcmp(title, SDL_GetWindowTitle(app->screen.window)))
        SDL_SetWindowTitle(app->screen.window, title);
}

bool app_open(struct app *app, const struct app_options *options, struct error *error) {
    *app = (struct app){.options = *options};
    view_init(&app->view, options->theme, FOR_WINDOW, 0, 0);
    app->view.document.questions.waker = (struct waker){wake, app};
    if (options->against.path_count) view_compare(&app->view);
    app->view.controls.motion = options->motion;
    app->view.document.colouring = options->colouring;
    app->view.timeline.arrows_off = options->arrows_off;
    app_load(app, false); /* first, so that it runs while the window opens */
    app->view.timeline.viewport.home = options->home;
    if (!screen_open(&app->screen, options->renderer, options->width, options->height, error)) {
        app_close(app);
        return false;
    }
    app->list.measurer = screen_measurer(&app->screen);
    app->wake_event = SDL_RegisterEvents(1);
    app->can_wake = true;
    return true;
}

void app_close(struct app *app) {
    if (app->screen.window) SDL_HideWindow(app->screen.window);
    background_load_free(app->load);
    background_load_free(app->against_load);
    /* A listing gets some time to finish, as a script that presses Space and then Q expects. */
    if (app->lister.started && !job_collect(&app->lister, LISTING_GRACE_MS)) {
        app->lister.cancel = true;
        say("warning: the listing was cut short");
        /* It may be stuck in a write to a pipe that nobody reads, and exit() would wait for the stream too. */
        if (!job_collect(&app->lister, SETTLE_MS)) _exit(EXIT_FAILURE);
    }
    vec_free(&app->steps);
    trace_release(app->listed);
    view_free(&app->view);
    draw_free(&app->list);
    screen_close(&app->screen);
}

static void compose(struct app *app) {
    screen_measure(&app->screen);
    app->view.width = app->screen.width;
    app->view.height = app->screen.height;
    app->view.scale = app->screen.scale;
    app->view.timeline.moving = app->view.document.loading || app->view.against.loading || app->still_at_ns;
    view_compose(&app->view, &app->list);
    app->laid_out = true;
}

static void handle(struct app *app, SDL_Event *event) {
    struct view *view = &app->view;
    struct event input;
    event_track(&app->screen, event);
    app->quitting |= event->type == SDL_QUIT;
    app->dirty |= event->type == app->wake_event || event->type == SDL_WINDOWEVENT;
    if (event->type == SDL_DROPFILE) app_load_dropped(app, event->drop.file);
    if (event->type == SDL_DROPFILE || event->type == SDL_DROPTEXT) SDL_free(event->drop.file);
    for (size_t offset = 0; !app->quitting && event_translate(&app->screen, event, &offset, &input);) {
        /* Keys and clicks refer to the layout, which an earlier one may have changed. */
        bool discrete = input.type == EVENT_KEY || input.type == EVENT_PRESS;
        if (discrete && !app->laid_out) compose(app);
        struct span span = view->controls.timeline->viewport.span;
        double scroll_px = view->controls.timeline->scroll_px, row_px = view->controls.timeline->wanted_row_px;
        int hovered = controls_hovered(&view->controls);
        app_perform(app, controls_take(&view->controls, input));
        bool moved = !span_equal(span, view->controls.timeline->viewport.span);
        if (document_is_large(view->controls.document) &&
            (moved || scroll_px != view->controls.timeline->scroll_px ||
             row_px != view->controls.timeline->wanted_row_px || app->still_at_ns))
            app->still_at_ns = monotonic_ns() + (int64_t)SETTLE_MS * NS_PER_MS;
        app->rests_at_ns = input.type == EVENT_MOVE ? monotonic_ns() + (int64_t)REST_MS * NS_PER_MS : 0;
        app->dirty |= input.type != EVENT_MOVE || view->hovered_in || view->controls.motion ||
                      view->controls.drag.type != DRAG_NONE || hovered != controls_hovered(&view->controls);
        if (discrete && !moved) app->laid_out = false;
    }
}

void app_step(struct app *app, int wait_ms) {
    SDL_Event event;
    if (app->dirty) wait_ms = 0;
    int64_t due_ns =
        min64(app->still_at_ns ? app->still_at_ns : INT64_MAX, app->rests_at_ns ? app->rests_at_ns : INT64_MAX);
    if (wait_ms && due_ns < INT64_MAX) wait_ms = (int)max64((due_ns - monotonic_ns()) / NS_PER_MS + 1, 1);
    for (bool any = wait_ms ? SDL_WaitEventTimeout(&event, wait_ms) : SDL_PollEvent(&event); any;
         any = SDL_PollEvent(&event))
        handle(app, &event);
    if (app->quitting) return;

    app->dirty |= app_poll_load(app);
    if (app->still_at_ns && monotonic_ns() >= app->still_at_ns) {
        app->still_at_ns = 0;
        app->dirty = true;
    }
    if (app->rests_at_ns && monotonic_ns() >= app->rests_at_ns) {
        app->rests_at_ns = 0;
        controls_take(&app->view.controls, (struct event){EVENT_REST});
        app->dirty = true;
    }
    if (!app->dirty) return;
    app->dirty = false;
    compose(app);
    screen_show(&app->screen, &app->list);
    app->frames++;
    set_title(app);
}
