/* format.c - SQLite files: tells by their tables whose they are, and reads those of several processes as one
 * run. */
#include "base/text.h"
#include "read/database/nsys_tables.h"
#include "read/database/rocpd.h"

struct reading {
    struct run run;
    struct hosts hosts;
    message_end_vec ends;
    int64_t first_date_ns; /* of the first of Nsight's sessions; or 0 */
    const char *format;
};

static void take_date(void *context, struct database_row row) {
    struct reading *reading = context;
    if (row.values[0] <= 0) return;
    if (!reading->first_date_ns) reading->first_date_ns = row.values[0];
    reading->run.epoch_ns = row.values[0] - reading->first_date_ns;
}

static void read_nsys(struct reading *reading) {
    struct run *run = &reading->run;
    struct nsys nsys = {run, run->builder, run->database};
    run->epoch_ns = 0;
    NSYS_SCAN(&nsys, "TARGET_INFO_SESSION_START_TIME", false, take_date, reading,
              "SELECT utcEpochNs FROM \"%w\"");
    nsys_read_cuda(&nsys);
    nsys_read_mpi(&nsys, &reading->ends);
    nsys_read_ranges(&nsys);
    nsys_read_threads(&nsys);
    if (nsys.nameless)
        builder_warn(run->builder, "%s: table StringIds is damaged or cut, so names go by their numbers: %s",
                     run->database->name, format_count(nsys.nameless).text);
    run->builder->trace->unrecorded_hint =
        "The program's own code may have run there: name it with NVTX ranges";
    dict_free(&nsys.named_ids);
    vec_free(&nsys.named);
    vec_free(&nsys.active);
}

static bool refuse(struct database *database) {
    static const struct {
        const char *table, *column, *what;
    } OTHERS[] = {
        {"StringTable", "value", "nvprof's database; record with `nsys profile --export=sqlite`"},
        {"rocpd_op", "start", "an .rpd file of rocmProfileData; its rpd2tracing.py makes a Chrome trace of it"},
        {"HIP", "BeginNs",
         "the results.db of the old rocprof; open its results.json, or record with rocprofv3"},
        {"OPS", "BeginNs",
         "the results.db of the old rocprof; open its results.json, or record with rocprofv3"},
        {"compute_workload", "name",
         "an analysis of rocprof-compute, which has no timeline; record with rocprofv3"}};
    const char *what = "an SQLite database, but neither an export of Nsight Systems nor ROCm's rocpd";
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        if (database_has(database, OTHERS[i].table, OTHERS[i].column)) what = OTHERS[i].what;
    return FAIL(&database->load->error, "%s is %s", database->name, what);
}

/* A merged rocpd has several sets of tables. */
static bool read_database(struct reading *reading) {
    static const char METADATA[] = "rocpd_metadata";
    struct database *database = reading->run.database;
    text_vec sets = {0};
    database_list_tables(database, METADATA, &sets);
    bool of_nsys = database_has(database, "StringIds", "value"),
         read = of_nsys || (sets.count && !database_has(database, "rocpd_op", "start")) || refuse(database);
    const char *format = of_nsys ? "nsys" : "rocpd";
    if (read && reading->format && strcmp(format, reading->format))
        read = FAIL(&database->load->error, "%s (%s) cannot be opened with files of %s", database->name, format,
                    reading->format);
    for (size_t i = 0; read && i < (of_nsys ? 1 : sets.count); i++) {
        reading->run.part++;
        if (of_nsys)
            read_nsys(reading);
        else
            read = rocpd_read(&reading->run, &reading->hosts, sets.at[i] + strlen(METADATA));
        run_end_part(&reading->run);
    }
    if (read) reading->format = format;
    vec_free(&sets);
    return read;
}

static bool read_files(struct load *load) {
    struct builder *builder = &load->builder;
    struct reading reading = {{builder, .span = NO_TIME}};
    for (size_t i = 0; i < load->inputs.count && !builder->stopped; i++) {
        struct database database;
        reading.run.database = &database;
        if (!(database_open(&database, load, &load->inputs.at[i]) && read_database(&reading)) &&
            load->inputs.count > 1)
            load_demote_error(load);
        database_close(&database);
    }
    if (reading.ends.count && load->inputs.count > 1) builder->trace->clocks = CLOCKS_CORRECTED;
    nsys_match_messages(&reading.run, &reading.ends);
    run_finish(&reading.run);
    dict_free(&reading.hosts.names);
    vec_free(&reading.hosts.starts_ns);
    if (!reading.format) return false;
    builder->trace->about.format = reading.format;
    return builder->trace->lanes.count ||
           FAIL(&load->error, "%s has no calls, ranges or kernels that can be read%s",
                builder->trace->about.title, builder->trace->about.incomplete ? "; it is cut or damaged" : "");
}

static bool is_database(const char *bytes) {
    return !strcmp(bytes, "SQLite format 3");
}

static bool sniff_nsys(const char *bytes, size_t size) {
    return size > strlen("SQLite format 3") && is_database(bytes);
}

/* This is only a first guess, since the list of tables may lie anywhere. */
static bool sniff_rocpd(const char *bytes, size_t size) {
    return sniff_nsys(bytes, size) && memmem(bytes, size, "rocpd_", strlen("rocpd_"));
}

static bool claims_name(const char *name) {
    return strstr(name, ".sqlite") || strstr(name, "results.db");
}

const struct format NSYS = {.name = "nsys",
                            .sniff = sniff_nsys,
                            .read = read_files,
                            .claims_name = claims_name,
                            .is_surely_one = is_database,
                            .several = true,
                            .yields = true};
const struct format ROCPD = {
    .name = "rocpd", .sniff = sniff_rocpd, .read = read_files, .several = true, .yields = true};
