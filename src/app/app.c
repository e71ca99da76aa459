#include "app/app.h"

#include "app/events.h"
#include "viewer/loading.h"

enum { SETTLE_MS = 150 };

static void wake(void *context) {
    struct app *app = context;
    if (app->can_wake) SDL_PushEvent(&(SDL_Event){.type = app->wake_event});
}

bool app_open(struct app *app, const struct viewer_options *options, struct screen_options screen,
              struct error *error) {
    *app = (struct app){.frames = 0};
    /* First, so that the load runs while the window opens. */
    viewer_open(&app->viewer, options,
                (struct desktop){{wake, app}, screen_copy, screen_save, &app->screen, .settle_ms = SETTLE_MS});
    if (!screen_open(&app->screen, screen, error)) {
        app_close(app);
        return false;
    }
    app->viewer.list.measurer = screen_measurer(&app->screen);
    app->wake_event = SDL_RegisterEvents(1);
    app->screen.saving.waker = app->viewer.desktop.waker;
    app->can_wake = true;
    return true;
}

void app_close(struct app *app) {
    screen_hide(&app->screen);
    viewer_close(&app->viewer);
    screen_close(&app->screen);
}

static void measure(struct app *app) {
    screen_measure(&app->screen);
    app->viewer.view.width = app->screen.width;
    app->viewer.view.height = app->screen.height;
    app->viewer.view.scale = app->screen.scale;
}

static void handle(struct app *app, SDL_Event *event) {
    struct viewer *viewer = &app->viewer;
    struct event input;
    event_track(&app->screen, event);
    viewer->quitting |= event->type == SDL_QUIT;
    viewer->dirty |= event->type == app->wake_event || event->type == SDL_WINDOWEVENT;
    if (event->type == SDL_DROPFILE) viewer_load_other(viewer, event->drop.file);
    if (event->type == SDL_DROPFILE || event->type == SDL_DROPTEXT) SDL_free(event->drop.file);
    if (!viewer->laid_out) measure(app);
    for (size_t offset = 0; !viewer->quitting && event_translate(&app->screen, event, &offset, &input);)
        viewer_take(viewer, input);
}

void app_step(struct app *app, int wait_ms) {
    struct viewer *viewer = &app->viewer;
    SDL_Event event;
    if (viewer->dirty) wait_ms = 0;
    if (wait_ms && viewer_wait_ms(viewer) >= 0) wait_ms = viewer_wait_ms(viewer);
    for (bool any = wait_ms ? SDL_WaitEventTimeout(&event, wait_ms) : SDL_PollEvent(&event); any;
         any = SDL_PollEvent(&event))
        handle(app, &event);
    viewer->dirty |= screen_has_saved(&app->screen, &viewer->view.controls.notice);
    if (viewer->quitting || !viewer_poll(viewer)) return;

    char title[TITLE_BYTES];
    viewer->dirty = false;
    measure(app);
    viewer_compose(viewer);
    screen_show(&app->screen, &viewer->list);
    app->frames++;
    viewer_title(viewer, title);
    screen_set_title(&app->screen, title);
}
