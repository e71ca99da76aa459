#include "store/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/output.h"
#include "base/text.h"

/* A signal handler can reach nothing but statics. */
static struct mapping *_Atomic mappings;
static pthread_mutex_t mappings_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*damage_handler)(const char *message);

void mapping_on_damage(void (*handler)(const char *message)) {
    damage_handler = handler;
}

/* Of several threads that come here, one speaks. */
static _Noreturn void give_up(const char *name, const char *problem) {
    static atomic_flag speaking = ATOMIC_FLAG_INIT;
    if (damage_handler) damage_handler(problem);
    while (atomic_flag_test_and_set(&speaking))
        pause();
    output_abandon();
    say("error: %s %s", name, problem);
    _exit(EXIT_FAILURE);
}

/* The signal comes from a plain read of memory, so the thread holds no lock that `say` needs. */
static void on_lost_page(int number, siginfo_t *signal_info, void *context) {
    (void)context;
    for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next)
        if ((uintptr_t)signal_info->si_addr - (uintptr_t)mapping->base < mapping->size)
            give_up(mapping->name, "was cut short while it was open, or its disk cannot be read");
    signal(number, SIG_DFL);
}

struct mapping *mapping_open(int descriptor, const char *name) {
    struct stat status;
    struct mapping *mapping = fstat(descriptor, &status) ? NULL : malloc(sizeof *mapping);
    if (!mapping) return NULL;
    void *base = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    *mapping = (struct mapping){base == MAP_FAILED ? NULL : base, (size_t)status.st_size, strdup(name),
                                fcntl(descriptor, F_DUPFD_CLOEXEC, 3), status.st_mtim};
    pthread_mutex_lock(&mappings_lock);
    mapping->next = mappings;
    mappings = mapping;
    pthread_mutex_unlock(&mappings_lock);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_lost_page, .sa_flags = SA_SIGINFO}, NULL);
    if (mapping->base && mapping->name && mapping->descriptor >= 0) return mapping;
    int cause = errno;
    mapping_close(mapping);
    errno = cause;
    return NULL;
}

void mapping_close(struct mapping *mapping) {
    if (!mapping) return;
    pthread_mutex_lock(&mappings_lock);
    if (mappings == mapping) mappings = mapping->next;
    for (struct mapping *other = mappings; other; other = other->next)
        if (other->next == mapping) other->next = mapping->next;
    pthread_mutex_unlock(&mappings_lock);
    if (mapping->base) munmap((void *)mapping->base, mapping->size);
    if (mapping->descriptor >= 0) close(mapping->descriptor);
    free(mapping->name);
    free(mapping);
}

void mapping_check_unchanged(const struct mapping *mapping) {
    struct stat status;
    if (!mapping || fstat(mapping->descriptor, &status)) return;
    if ((size_t)status.st_size < mapping->size) give_up(mapping->name, "was cut short while it was open");
    if (status.st_mtim.tv_sec != mapping->changed.tv_sec || status.st_mtim.tv_nsec != mapping->changed.tv_nsec)
        give_up(mapping->name, "was changed while it was open; open it again");
}

void mapping_damaged(const struct mapping *mapping, const void *place) {
    char problem[120];
    mapping_check_unchanged(mapping);
    snprintf(problem, sizeof problem, DAMAGED_PART, (size_t)((const uint8_t *)place - mapping->base));
    give_up(mapping->name, problem);
}

uint32_t part_checksum(const void *bytes, size_t size) {
    return size ? (uint32_t)crc32_z(0, bytes, size) : 0;
}

/* The fuzzer could never guess one, and is there to try what lies behind. */
bool checksums_agree(uint32_t stored, uint32_t found) {
#ifdef IGNORE_CHECKSUMS
    found = stored;
#endif
    return stored == found;
}

void part_verify(const struct mapping *mapping, const struct mapped_part *part) {
    if (!checksums_agree(part->checksum, part_checksum(mapping->base + part->offset, part->size)))
        mapping_damaged(mapping, mapping->base + part->offset);
}
