#include "draw/runs.h"

enum { BIAS = 1 << 14 }; /* a strip may start above the picture */

struct box run_box(struct keyed run) {
    return (struct box){(int)(run.value & 0xFFFF), (int)(run.value >> 16 & 0xFFFF) - BIAS,
                        (int)(run.value >> 32 & 0xFFFF), (int)(run.value >> 48)};
}

bool runs_gather(const struct draw_list *list, size_t *index, keyed_vec *runs) {
    runs->count = 0;
    for (const struct draw_command *strip = &list->commands.at[*index];; strip++, ++*index) {
        const uint32_t *texels = draw_texels(list, strip->offset);
        for (int x = 0, end; x < strip->box.width; x = end) {
            for (end = x + 1; end < strip->box.width && texels[end] == texels[x];)
                end++;
            int height = min_int((int)(texels[x] >> 24), strip->box.height);
            uint64_t box = (uint64_t)(strip->box.x + x) |
                           (uint64_t)(box_bottom(strip->box) - height + BIAS) << 16 |
                           (uint64_t)(end - x) << 32 | (uint64_t)height << 48;
            if (height && !vec_push(runs, (struct keyed){texels[x] & 0xFFFFFF, box})) return false;
        }
        /* Strips that lie over each other must keep their order. */
        if (*index + 1 == list->commands.count || strip[1].op != DRAW_CELLS ||
            strip[1].box.y < box_bottom(strip->box))
            return sort_keyed(runs->at, runs->count);
    }
}
