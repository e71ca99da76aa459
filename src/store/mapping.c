#include "store/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/recovery.h"

enum { WATCH_MS = 50 };

/* What bytes that change after they were checked may lead to. */
static const int FAULTS[] = {SIGBUS, SIGSEGV, SIGFPE, SIGABRT};

/* A signal handler can reach nothing but statics. */
static struct mapping *_Atomic mappings;
static pthread_mutex_t mappings_lock = PTHREAD_MUTEX_INITIALIZER, fault_lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction earlier[COUNT_OF(FAULTS)];
static struct error last_fault;

struct error mapping_last_fault(void) {
    pthread_mutex_lock(&fault_lock);
    struct error fault = last_fault;
    pthread_mutex_unlock(&fault_lock);
    return fault;
}

/* The lock is never held while a mapping is read, so a signal handler may take it. */
static void revoke_mapping(const struct mapping *mapping, const char *problem) {
    pthread_mutex_lock(&fault_lock);
    if (!mapping->revoked) error_set(&last_fault, "%s %s", mapping->name, problem);
    ((struct mapping *)mapping)->revoked = true;
    mprotect((void *)mapping->base, mapping->size, PROT_NONE);
    pthread_mutex_unlock(&fault_lock);
}

static bool revoke_if_changed(const struct mapping *mapping) {
    struct stat status;
    if (mapping->revoked || fstat(mapping->descriptor, &status)) return mapping->revoked;
    if ((size_t)status.st_size != mapping->size || status.st_mtim.tv_sec != mapping->changed.tv_sec ||
        status.st_mtim.tv_nsec != mapping->changed.tv_nsec)
        revoke_mapping(mapping, (size_t)status.st_size < mapping->size ? "was cut short while it was open"
                                                                       : "was changed while it was open");
    return mapping->revoked;
}

/* Any other fault is a bug of ours, and gets the treatment that it would have had. */
static void on_fault(int number, siginfo_t *signal_info, void *context) {
    (void)context;
    for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next) {
        if (revoke_if_changed(mapping)) recovery_abandon();
        if (number != SIGBUS || (uintptr_t)signal_info->si_addr - (uintptr_t)mapping->base >= mapping->size)
            continue;
        revoke_mapping(mapping, "was cut short while it was open, or its disk cannot be read");
        recovery_abandon();
    }
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++)
        sigaction(FAULTS[i], &earlier[i], NULL);
    if (signal_info->si_code <= 0) raise(number); /* it was sent, and will not come again by itself */
}

static void catch_faults(void) {
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        struct sigaction present;
        sigaction(FAULTS[i], &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER},
                  &present);
        if (present.sa_sigaction != on_fault) earlier[i] = present;
    }
}

static void watch(void *context) {
    const struct mapping *mapping = context;
    while (poll(&(struct pollfd){mapping->stop_watching, POLLIN, 0}, 1, WATCH_MS) <= 0 &&
           !revoke_if_changed(mapping))
        continue;
}

struct mapping *mapping_open(int descriptor, const char *name) {
    struct stat status;
    struct mapping *mapping = fstat(descriptor, &status) ? NULL : malloc(sizeof *mapping);
    if (!mapping) return NULL;
    void *base = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    *mapping = (struct mapping){base == MAP_FAILED ? NULL : base,
                                (size_t)status.st_size,
                                strdup(name),
                                fcntl(descriptor, F_DUPFD_CLOEXEC, 3),
                                status.st_mtim,
                                .stop_watching = eventfd(0, EFD_CLOEXEC)};
    if (!mapping->base || !mapping->name || mapping->descriptor < 0 || mapping->stop_watching < 0) {
        int cause = errno;
        mapping_close(mapping);
        errno = cause;
        return NULL;
    }
    pthread_mutex_lock(&mappings_lock);
    mapping->next = mappings;
    mappings = mapping;
    catch_faults();
    pthread_mutex_unlock(&mappings_lock);
    job_start_prompt(&mapping->watcher, watch, mapping);
    return mapping;
}

void mapping_close(struct mapping *mapping) {
    if (!mapping) return;
    eventfd_write(mapping->stop_watching, 1);
    job_stop(&mapping->watcher);
    pthread_mutex_lock(&mappings_lock);
    if (mappings == mapping) mappings = mapping->next;
    for (struct mapping *other = mappings; other; other = other->next)
        if (other->next == mapping) other->next = mapping->next;
    pthread_mutex_unlock(&mappings_lock);
    if (mapping->base) munmap((void *)mapping->base, mapping->size);
    if (mapping->descriptor >= 0) close(mapping->descriptor);
    if (mapping->stop_watching >= 0) close(mapping->stop_watching);
    free(mapping->name);
    free(mapping);
}

void mapping_check_unchanged(const struct mapping *mapping) {
    if (mapping && revoke_if_changed(mapping)) recovery_abandon();
}

void mapping_give_up(const struct mapping *mapping, const void *place) {
    char problem[120];
    mapping_check_unchanged(mapping);
    snprintf(problem, sizeof problem, DAMAGED_PART, (size_t)((const uint8_t *)place - mapping->base));
    revoke_mapping(mapping, problem);
    recovery_abandon();
}

uint32_t part_checksum(const void *bytes, size_t size) {
    return size ? libdeflate_crc32(0, bytes, size) : 0;
}

/* The fuzzer could never guess one, and is there to try what lies behind. */
bool checksums_agree(uint32_t stored, uint32_t found) {
#ifdef IGNORE_CHECKSUMS
    found = stored;
#endif
    return stored == found;
}

bool part_settle(const struct mapping *mapping, _Atomic(enum part_state) *state, const void *place,
                 bool sound) {
    if (sound) {
        atomic_compare_exchange_strong(state, &(enum part_state){PART_UNCHECKED}, PART_SOUND);
        return true;
    }
    mapping_check_unchanged(mapping);
    struct mapping *counted = (struct mapping *)mapping;
    size_t byte = (size_t)((const uint8_t *)place - mapping->base);
    if (atomic_exchange(state, PART_DAMAGED) == PART_DAMAGED) return false;
    for (size_t first = counted->first_damaged_byte;
         (!first || byte < first) && !atomic_compare_exchange_weak(&counted->first_damaged_byte, &first, byte);)
        continue;
    counted->damaged_parts++;
    return false;
}

bool part_check(const struct mapping *mapping, struct mapped_part *part) {
    const uint8_t *bytes = mapping->base + part->offset;
    return part->state != PART_DAMAGED &&
           part_settle(mapping, &part->state, bytes,
                       checksums_agree(part->checksum, part_checksum(bytes, part->size)));
}
