#include "base/memory.h"

#include <limits.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/control_group.h"
#include "base/text.h"

/* Copies what follows `prefix` on the first line of the file that starts with it. */
static bool read_after(const char *path, const char *prefix, char rest[PATH_MAX]) {
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(rest, PATH_MAX, file))
        found = text_starts(rest, prefix);
    if (file) fclose(file);
    if (!found) return false;
    rest[strcspn(rest, "\n")] = '\0';
    memmove(rest, rest + strlen(prefix), strlen(rest) - strlen(prefix) + 1);
    return true;
}

static int64_t read_number(const char *path, const char *prefix, int64_t unit, int64_t otherwise) {
    char text[PATH_MAX];
    int64_t number = read_after(path, prefix, text) ? strtoll(text, NULL, 10) : 0;
    return number > 0 ? product64(number, unit) : otherwise;
}

int64_t memory_limit_bytes(void) {
    /* What the process has already is no longer available, but counts towards its resident size. */
    int64_t limit =
        sum64(read_number("/proc/meminfo", "MemAvailable:", 1024, INT64_MAX), memory_resident_bytes());
    return min64(limit, control_group_memory_bytes(OWN_CONTROL_GROUPS)) / 10 * 9;
}

int64_t memory_resident_bytes(void) {
    return read_number("/proc/self/status", "RssAnon:", 1024, 0);
}

static int64_t room_under(rlim_t limit, const char *used) {
    return limit >= INT64_MAX
               ? INT64_MAX
               : (int64_t)limit - read_number("/proc/self/status", used, 1024, 0) + memory_resident_bytes();
}

int64_t memory_free_address_bytes(void) {
    struct rlimit space;
    return getrlimit(RLIMIT_AS, &space) || space.rlim_cur >= INT64_MAX
               ? INT64_MAX
               : max64((int64_t)space.rlim_cur - read_number("/proc/self/status", "VmSize:", 1024, 0), 0);
}

int64_t memory_allowed_bytes(void) {
    struct rlimit data, space;
    return getrlimit(RLIMIT_DATA, &data) || getrlimit(RLIMIT_AS, &space)
               ? INT64_MAX
               : min64(room_under(data.rlim_cur, "VmData:"), room_under(space.rlim_cur, "VmSize:"));
}

/* Each figure below is what a load of 2 to 10 M events costs without that setting, on two cores: the median of
 * 11 to 21 runs in turns with one that has it. */

/* From this size on an allocation is a mapping of its own. libotf2 clears two buffers of up to 16 MiB for each
 * location, which is quicker in pages that the heap has had: without this and the trim threshold, it takes 1.24
 * x as long. */
enum { LEAST_MAPPED_BYTES = 17 << 20, LARGE_HEAP_BYTES = 32 << 20 };

static char *heap_start; /* NULL if it is to keep small pages, as under a `ulimit` */

void memory_tune(void) {
    /* With a heap for each thread, Chrome JSON takes 1.09 x the memory. Each would also reserve 64 MB, which
     * counts against a batch system's limit. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 4 << 20); /* which the next two would fix at 128 KiB: 1.07 x the time for OTF2 */
    mallopt(M_MMAP_THRESHOLD, LEAST_MAPPED_BYTES);
    mallopt(M_TRIM_THRESHOLD, 72 << 20);
    if (memory_allowed_bytes() == INT64_MAX) heap_start = sbrk(0);
}

void memory_keep_small_pages(void) {
    heap_start = NULL;
}

/* With small pages, a threadpool dump takes 1.1 x as long. */
static void ask_for_huge_pages(char *start, size_t size) {
    size_t lead = (uintptr_t)start % (size_t)getpagesize();
    madvise(start - lead, lead + size, MADV_HUGEPAGE);
}

static char *_Atomic heap_end;  /* of a large heap; else NULL */
static char *_Atomic last_used; /* about the highest of its bytes that are in use */

/* Each new part of a large heap must be asked for, so it then grows in longer steps. */
void memory_note_allocation(void *allocation, size_t size) {
    if (size >= LEAST_MAPPED_BYTES) ask_for_huge_pages(allocation, malloc_usable_size(allocation));
    char *end = sbrk(0), *used = (char *)allocation + size;
    if (!heap_start || end - heap_start < LARGE_HEAP_BYTES) return;
    if (used <= end && used > last_used) last_used = used;
    if (end == heap_end) return;
    if (!atomic_exchange(&heap_end, end)) mallopt(M_TOP_PAD, LARGE_HEAP_BYTES);
    ask_for_huge_pages(heap_start, (size_t)(end - heap_start));
}

void memory_fault_ahead(void) {
    enum { HUGE_PAGE_BYTES = 2 << 20, PAGES_AHEAD = 2 };
    static _Atomic uintptr_t faulted; /* the number of the last huge page */
    char *used = last_used;
    uintptr_t last = faulted, own = (uintptr_t)used / HUGE_PAGE_BYTES, next = (last > own ? last : own) + 1;
    if (!used || next > own + PAGES_AHEAD || (next + 1) * HUGE_PAGE_BYTES > (uintptr_t)heap_end ||
        !atomic_compare_exchange_strong(&faulted, &last, next))
        return;
    madvise(used + (next * HUGE_PAGE_BYTES - (uintptr_t)used), HUGE_PAGE_BYTES, MADV_POPULATE_WRITE);
}
