#include "viewer/printer.h"

#include <stdarg.h>

#include "base/text.h"

/* The wait lets a script that has seen the window change find the text too, if the output takes it at once. */
enum { MOST_WAITING = 100, WAIT_MS = 2 };

static struct print_task *take_task(struct printer *printer) {
    pthread_mutex_lock(&printer->lock);
    struct print_task *task = printer->first;
    if ((printer->working = task)) {
        printer->first = task->next;
        printer->waiting--;
    }
    pthread_mutex_unlock(&printer->lock);
    return task;
}

static void print_all(void *context) {
    struct printer *printer = context;
    for (struct print_task *task; (task = take_task(printer)); free(task))
        task->print(task, &printer->job.cancel);
}

bool printer_is_stuck(struct printer *printer) {
    pthread_mutex_lock(&printer->lock);
    bool stuck = printer->waiting >= MOST_WAITING;
    pthread_mutex_unlock(&printer->lock);
    return stuck;
}

void printer_add(struct printer *printer, struct print_task *task) {
    task->next = NULL;
    pthread_mutex_lock(&printer->lock);
    *(printer->first ? &printer->last->next : &printer->first) = task;
    printer->last = task;
    printer->waiting++;
    bool was_working = printer->working;
    printer->working = true;
    pthread_mutex_unlock(&printer->lock);
    if (was_working) return;
    job_stop(&printer->job); /* which has nothing left to do */
    if (job_start_prompt(&printer->job, print_all, printer))
        job_collect(&printer->job, WAIT_MS);
    else
        print_all(printer);
}

struct line {
    struct print_task task;
    bool is_remark;
    char text[];
};

static void print_line(struct print_task *task, const atomic_bool *cancel) {
    (void)cancel;
    const struct line *line = (const struct line *)task;
    if (line->is_remark) {
        say("%s", line->text);
        return;
    }
    text_print(stdout, line->text);
    putchar('\n');
    fflush(stdout);
}

static void add_line(struct printer *printer, const char *text, bool is_remark) {
    size_t size = strlen(text) + 1;
    struct line *line = malloc(sizeof *line + size);
    if (!line) {
        say("memory ran out, so a line was not printed");
        return;
    }
    *line = (struct line){{print_line, NULL}, is_remark};
    memcpy(line->text, text, size);
    printer_add(printer, &line->task);
}

void printer_say(struct printer *printer, const char *format, ...) {
    char text[2048];
    FORMAT_INTO(text, format);
    add_line(printer, text, true);
}

void printer_print(struct printer *printer, const char *line) {
    add_line(printer, line, false);
}

bool printer_finish(struct printer *printer, int wait_ms) {
    return !printer->job.started || job_collect(&printer->job, wait_ms);
}
