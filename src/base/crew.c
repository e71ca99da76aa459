#include "base/crew.h"

#include "base/core.h"

#define QUITS INT64_MIN

bool crew_init(struct crew *crew) {
    crew->out = allocate(crew->size, sizeof *crew->out);
    crew->in = allocate(crew->size, sizeof *crew->in);
    crew->sizes = allocate(crew->size, sizeof *crew->sizes);
    crew->parcels = allocate(crew->size, sizeof *crew->parcels);
    return crew->out && crew->in && crew->sizes && crew->parcels;
}

void crew_free(struct crew *crew) {
    free(crew->out);
    free(crew->in);
    free(crew->sizes);
    free(crew->parcels);
}

/* Every call begins with this, so a member that quits is heard wherever the others are. */
static bool swap(struct crew *crew, int64_t *in) {
    if (crew->broken) return false;
    crew->swap_numbers(crew, crew->out, in);
    for (crew->culprit = 0; crew->culprit < crew->size && in[crew->culprit] != QUITS;)
        crew->culprit++;
    return !(crew->broken = crew->culprit < crew->size);
}

const int64_t *crew_poll(struct crew *crew, int64_t number) {
    for (unsigned i = 0; i < crew->size; i++)
        crew->out[i] = number;
    return swap(crew, crew->in) ? crew->in : NULL;
}

bool crew_add_up(struct crew *crew, uint64_t number, uint64_t *before, uint64_t *all) {
    const int64_t *numbers = crew_poll(crew, (int64_t)number);
    for (unsigned i = 0; numbers && i < crew->size; i++) {
        if (i == crew->member) *before = *all;
        *all += (uint64_t)numbers[i];
    }
    return numbers;
}

bool crew_agree(struct crew *crew, bool able) {
    return crew_poll(crew, able ? 0 : QUITS);
}

void *crew_exchange(struct crew *crew, size_t *size) {
    *size = 0;
    for (unsigned i = 0; i < crew->size; i++)
        crew->out[i] = (int64_t)crew->parcels[i].size;
    if (!swap(crew, crew->sizes)) return NULL;
    size_t total = 0;
    for (unsigned i = 0; i < crew->size; i++)
        total += (size_t)crew->sizes[i];
    char *bytes = malloc(total + 1);
    if (!crew_agree(crew, bytes)) {
        free(bytes);
        return NULL;
    }
    crew->swap_bytes(crew, crew->parcels, bytes, crew->sizes);
    *size = total;
    return bytes;
}

static void *send_to(struct crew *crew, unsigned receivers, struct slice bytes, size_t *size) {
    for (unsigned i = 0; i < crew->size; i++)
        crew->parcels[i] = i < receivers ? bytes : (struct slice){0};
    return crew_exchange(crew, size);
}

void *crew_send_to_all(struct crew *crew, struct slice bytes, size_t *size) {
    return send_to(crew, crew->size, bytes, size);
}

void *crew_send_to_first(struct crew *crew, struct slice bytes, size_t *size) {
    return send_to(crew, 1, bytes, size);
}
