#include "exercise.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/clocks.h"
#include "analysis/simulation/simulated_trace.h"
#include "base/recovery.h"
#include "base/units.h"
#include "cli/page.h"
#include "draw/paint.h"
#include "model/storage.h"
#include "query/query.h"
#include "remote/client.h"
#include "remote/host.h"
#include "report/export.h"
#include "store/texts.h"
#include "view/figures/efficiency.h"
#include "view/figures/matrix.h"
#include "view/figures/profile_chart.h"
#include "view/view.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer's hook. fontconfig never frees its settings. */
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig";
}

static float advance(void *context, enum font font, int size_px, uint32_t character) {
    return (float)size_px / 2;
}

const struct measurer PLAIN_FONT = {advance, NULL};

struct recording load_bytes(const void *bytes, size_t size, struct load_options options, struct error *error) {
    enum { MOST_FILES = 3 };
    int files[MOST_FILES];
    struct label names[MOST_FILES];
    const char *paths[MOST_FILES];
    size_t count = 0;
    for (const char *at = size ? bytes : "", *end = at + size; at; count++) {
        const char *stop =
            count + 1 < MOST_FILES ? memmem(at, (size_t)(end - at), FILE_BREAK, strlen(FILE_BREAK)) : NULL;
        files[count] = memfd_create("input", 0);
        if (write(files[count], at, (size_t)((stop ? stop : end) - at)) < 0) abort();
        names[count] = label_printf("/proc/self/fd/%d", files[count]);
        paths[count] = names[count].text;
        at = stop ? stop + strlen(FILE_BREAK) : NULL;
    }
    options.paths = paths;
    options.path_count = count;
    if (count > 1) options.format = NULL;
    struct recording recording;
    load_recording(&options, NULL, &recording, error);
    while (count)
        close(files[--count]);
    return recording;
}

static void report_on_profile(struct report *report, const struct profile *profile) {
    struct profile_totals totals;
    struct balance balance;
    if (profile_totals_compute(&totals, profile, NULL, NULL)) report_profile(report, profile, &totals);
    if (balance_of_profile(&balance, profile, NULL)) report_balance(report, &profile->about, &balance);
    struct tree tree;
    if (tree_of_profile(&tree, profile, NULL, NULL, NULL, false))
        report_tree(report, &profile->about, NULL, &tree, false);
    tree_free(&tree);
    profile_totals_free(&totals);
    balance_free(&balance);
}

static struct recording shared(struct recording recording) {
    return (struct recording){trace_retain(recording.trace), profile_retain(recording.profile)};
}

static void simulate_fixes(const struct diagnosis *diagnosis) {
    struct edit edit;
    bool ok = edit_start(&edit, &diagnosis->slices.whole->graph);
    vec_each (cause, &diagnosis->causes)
        ok = ok && fix_apply(&cause->fix, &diagnosis->slices.whole->naming, &edit);
    edit.cores = diagnosis->trace->count % 3;
    if (ok) trace_release(simulated_trace(&edit, span_ns(diagnosis->range), "", NULL, NULL));
    edit_free(&edit);
}

static void report_all(struct report *report, const struct trace *trace, const struct totals *totals) {
    struct balance balance;
    struct diagnosis diagnosis;
    struct messages messages;
    report_stats(report, trace, totals);
    if (balance_of_trace(&balance, trace, totals, NULL)) report_balance(report, &trace->about, &balance);
    if (diagnosis_compute(&diagnosis, trace, totals, (struct slice_options){.waits = 4}) &&
        slices_build_whole(&diagnosis.slices)) {
        report_diagnosis(report, &diagnosis, "laneview whatif");
        report_path(report, &diagnosis.slices.whole->path);
        simulate_fixes(&diagnosis);
    }
    if (messages_compute(&messages, trace, totals->range, NULL, NULL))
        report_messages(report, trace, &messages);
    struct tree tree;
    if (tree_of_trace(&tree, trace, totals->range, trace->count % 3 == 0, NULL))
        report_tree(report, &trace->about, trace, &tree, false);
    tree_free(&tree);
    report_buckets(report, trace, grid_of(totals->range, 5), true);
    struct query query = {{trace, NULL, totals->range}};
    if (query_prepare(
            &query,
            "SELECT kind, sum(self_ns), max(args), (SELECT count(*) FROM messages), (SELECT max(stack) FROM samples), (SELECT count(*) FROM states), (SELECT count(*) FROM marks), (SELECT count(*) FROM counters) FROM intervals GROUP BY kind",
            &(struct error){""}))
        query_report(&query, report, &(struct error){""});
    query_close(&query);
    balance_free(&balance);
    diagnosis_free(&diagnosis);
    messages_free(&messages);
}

static void use_window(struct recording recording, FILE *sink) {
    struct view view;
    struct draw_list list = {.measurer = PLAIN_FONT};
    view_init(&view, &DARK_THEME, FOR_WINDOW, 600, 480);
    view_open(&view, shared(recording));
    view_compose(&view, &list);
    paint_svg(&list, sink, 0);
    for (const char *key = ".gf+-"; *key; key++)
        controls_take(&view.controls, (struct event){EVENT_KEY, (uint32_t)*key});
    view_compose(&view, &list);
    view_free(&view);
    draw_free(&list);
}

enum { MANY_LANES = 500 }; /* a header may ask for 65,536 idle ones, which only slow the search */

void exercise(struct recording *recording) {
    if (!recording_add_chart(recording)) return;
    struct trace *trace = recording->trace;
    struct totals totals = {0};
    FILE *sink = fopen("/dev/null", "w");
    if (sink && trace->lanes.count < MANY_LANES && clocks_align(trace, ALIGN_AUTO) &&
        totals_compute(&totals, trace, trace_span(trace), NULL)) {
        struct report report = {.out = sink, .form = trace->count % 2 ? FORM_JSON : FORM_TEXT};
        report_begin(&report);
        if (recording->profile)
            report_on_profile(&report, recording->profile);
        else
            report_all(&report, trace, &totals);
        report_end(&report, &trace->about.warnings, &trace->about.notes);
        if (!recording->profile) export_chrome(sink, trace, totals.range);
        use_window(*recording, sink);
    }
    if (sink) fclose(sink);
    totals_free(&totals);
}

static void draw_figures(struct recording recording, FILE *sink) {
    const struct trace *trace = recording.trace;
    struct totals totals = {0};
    struct balance balance = {0};
    struct diagnosis diagnosis = {0};
    struct messages messages = {0};
    struct draw_list list = {.measurer = PLAIN_FONT};
    const struct profile *profile = recording.profile;
    if (!totals_compute(&totals, trace, trace_span(trace), NULL)) abort();
    draw_begin(&list, 400, 300, 1, 0xFFFFFFFF);
    if (profile ? balance_of_profile(&balance, profile, NULL)
                : balance_of_trace(&balance, trace, &totals, NULL))
        chart_balance(&list, &LIGHT_THEME, "", &balance);
    if (messages_compute(&messages, trace, totals.range, NULL, NULL))
        chart_matrix(&list, &LIGHT_THEME, trace, &messages);
    if (!profile && diagnosis_compute(&diagnosis, trace, &totals, (struct slice_options){NULL}))
        page_write(sink, &totals, &diagnosis);
    draw_free(&list);
    messages_free(&messages);
    diagnosis_free(&diagnosis);
    balance_free(&balance);
    totals_free(&totals);
}

static void wander(struct recording recording, unsigned dice) {
    static const char KEYS[] = "\t\t\t\nadwsf,.gvjkhoibclen123zZ]";
    struct view view;
    struct draw_list list = {.measurer = PLAIN_FONT};
    view_init(&view, &DARK_THEME, FOR_WINDOW, 900, 500);
    view_open(&view, shared(recording));
    for (int turn = 0; turn < 12; turn++) {
        view_compose(&view, &list);
        struct event event = {rand_r(&dice) % 3   ? EVENT_KEY
                              : rand_r(&dice) % 2 ? EVENT_WHEEL
                                                  : EVENT_PRESS,
                              .x = rand_r(&dice) % view.width, .y = rand_r(&dice) % view.height,
                              .wheel_y = rand_r(&dice) % 100 - 20};
        uint32_t key = (uint32_t)KEYS[(size_t)rand_r(&dice) % strlen(KEYS)];
        if (event.type == EVENT_KEY)
            event.key = key == '\t' ? KEY_TAB : key == '\n' ? KEY_ENTER : key == 'Z' ? KEY_SHIFT | 'z' : key;
        controls_take(&view.controls, event);
        controls_take(&view.controls, (struct event){event.type == EVENT_PRESS ? EVENT_RELEASE : EVENT_MOVE,
                                                     .x = event.x, .y = event.y});
    }
    view_free(&view);
    draw_free(&list);
}

static void read_row(const struct trace *trace, const struct schema *schema, const struct row *row) {
    static char text[LONGEST_TEXT_BYTES + 1];
    for (struct place place = row_place(row, 0, 0); place_valid(&place); place_next(&place))
        for (size_t i = 0; i < schema->count; i++) {
            int64_t value = block_field(place.at, FIELD_EXTRA + i, place.index);
            if (schema->columns[i].type == COLUMN_MEMBERS && value)
                texts_read(trace->about.names->members, (uint32_t)value, text);
        }
}

static void read_blocks(const struct table *table) {
    for (size_t number = 0; number < table->blocks.count; number++)
        table_check_block(table, number);
}

static void read_tables(const table_vec *tables, size_t count) {
    for (size_t i = 0; i < count; i++)
        vec_each (table, &tables[i])
            read_blocks(table);
}

const char *find_damage(const struct trace *trace) {
    static struct error damage;
    const struct facts *facts = trace->storage->facts;
    for (size_t lane = 0; lane < trace->lanes.count; lane++)
        vec_each (row, &trace->storage->lanes.at[lane].rows)
            read_row(trace, trace->lanes.at[lane].schema, *row);
    for (size_t i = 0; i < EDGE_PARTITIONS; i++) {
        read_blocks(&facts->edges[i]);
        if (facts->indices[i]) read_tables(facts->indices[i]->by_lane, END_ORDERS);
    }
    read_tables(facts->by_lane, LANE_TABLES);
    read_blocks(&facts->stacks);
    vec_each (counter, &facts->counters) {
        read_blocks(&counter->values);
        read_blocks(&counter->peaks);
    }
    vec_each (warning, &trace->about.warnings)
        if (strstr(*warning, "is damaged")) return *warning;
    return about_damage(&trace->about, &damage) ? damage.text : NULL;
}

/* Where an index is past mending, a command ends with a message, and what it had in hand is never freed. So
 * that is found out first, with nothing in hand. */
static void check_indexes(void *context) {
    const struct trace *trace = context;
    vec_each (lane, &trace->storage->lanes)
        vec_each (row, &lane->rows)
            row_level(*row, 0);
}

bool fuzz_bytes(const char *format, bool use, const void *bytes, size_t size) {
    struct error error = {""};
    struct load_options options = {.format = format,
                                   .tick_hz = size % 2 ? 0 : 2000000000,
                                   .workers = 1,
                                   .part_bytes = size % 5 ? 0 : 1 + size % 97,
                                   .memory_bytes = INT64_MAX};
    struct recording recording = load_bytes(bytes, size, options, &error);
    bool loaded = recording_about(recording);
    bool packed = recording.trace && recording.trace->about.names->mapping;
    if (packed && !recovery_try(check_indexes, recording.trace)) {
        recording_release(&recording);
        return *mapping_last_fault().text;
    }
    use |= packed;
    if (loaded && use) exercise(&recording);
    FILE *sink =
        use && recording.trace && recording.trace->lanes.count < MANY_LANES ? fopen("/dev/null", "w") : NULL;
    if (sink) {
        if (size % 4 == 0) draw_figures(recording, sink);
        wander(recording, (unsigned)size);
        fclose(sink);
    }
    recording_release(&recording);
    return loaded || *error.text;
}

static bool note_copy(void *context, const char *text) {
    return *(bool *)context = true;
}

static void note_save(void *context, const struct draw_list *list, const char *extension,
                      struct error *notice) {
    *(bool *)context = true;
}

bool fuzz_client(const void *bytes, size_t size) {
    enum { SMALL_PX = 300 };
    static struct fonts *fonts;
    static uint32_t pixels[SMALL_PX * SMALL_PX];
    bool acted = false;
    struct client client = {.desktop = {.copy = note_copy, .save = note_save, .context = &acted},
                            .measurer = PLAIN_FONT};
    struct draw_list *list = &client.list;
    if (take_list(&(struct reader){{bytes, size}}, list) && list->width <= SMALL_PX &&
        list->height <= SMALL_PX && (fonts || (fonts = fonts_create())))
        paint_pixels(list, fonts, pixels, SMALL_PX * sizeof *pixels);
    struct inbox inbox = {0};
    client_resize(&client, SMALL_PX, SMALL_PX, 1);
    if (vec_append(&inbox.bytes, (const char *)bytes, size)) client_take(&client, &inbox);
    vec_free(&inbox.bytes);
    client_free(&client);
    return !acted;
}

void fuzz_host(const char *path, const void *bytes, size_t size) {
    struct writer packets = {0};
    struct host host;
    put_packet(&packets, PACKET_OPEN, (struct slice){"host", sizeof "host"});
    put_bytes(&packets, bytes, size);
    int in = memfd_create("letters", 0), out = open("/dev/null", O_WRONLY);
    if (pwrite(in, packets.bytes.at, packets.bytes.count, 0) < 0) abort();
    if (host_open(&host, in, out))
        host_serve(&host, &(struct viewer_options){.load = {&path, 1}, .theme = &DARK_THEME}, false);
    host_close(&host, 0);
    close(in);
    close(out);
    vec_free(&packets.bytes);
}
