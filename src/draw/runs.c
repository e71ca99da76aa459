#include "draw/runs.h"

bool runs_gather(const struct draw_list *list, size_t *index, colour_run_vec *runs) {
    runs->count = 0;
    for (const struct draw_command *strip = &list->commands.at[*index];; strip++, ++*index) {
        const uint32_t *texels = draw_texels(list, strip->offset);
        for (int x = 0, end; x < strip->box.width; x = end) {
            for (end = x + 1; end < strip->box.width && texels[end] == texels[x];)
                end++;
            int height = min_int((int)(texels[x] >> 24), strip->box.height);
            struct colour_run run = {texels[x] & 0xFFFFFF, (int16_t)(strip->box.x + x),
                                     (int16_t)(box_bottom(strip->box) - height), (int16_t)(end - x),
                                     (int16_t)height};
            if (height && !vec_push(runs, run)) return false;
        }
        /* Strips that lie over each other must keep their order. */
        if (*index + 1 == list->commands.count || strip[1].op != DRAW_CELLS ||
            strip[1].box.y < box_bottom(strip->box))
            return sort_pairs(runs->at, runs->count);
    }
}
