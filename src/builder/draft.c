#include "builder/draft.h"

#include "builder/stacker.h"

bool draft_open(struct draft *draft, size_t lanes, size_t fields, const struct builder *builder) {
    *draft = (struct draft){allocate(lanes, sizeof *draft->stackers), .spill = builder->spill};
    while (draft->stackers && draft->count < lanes)
        stacker_init(&draft->stackers[draft->count++], fields, draft->spill);
    return draft->stackers;
}

bool draft_add(struct draft *draft, struct batch *batch) {
    for (size_t i = 0; i < batch->used; i++)
        batch_number_run(&batch->runs.at[i], &draft->stackers[batch->runs.at[i].lane]);
    bool ok = !batch->failed;
    batch_stack(batch, draft->spill, true, &ok);
    return ok;
}

void draft_hand_over(struct draft *draft, size_t own, struct builder *builder, uint32_t lane) {
    struct stacker *from = &draft->stackers[own], *to = builder->stackers.at[lane];
    builder->added += (int64_t)from->promised;
    stacker_free(to);
    memcpy(to, from, sizeof *to);
    stacker_init(from, to->late.fields, draft->spill);
}

void draft_free(struct draft *draft) {
    while (draft->count)
        stacker_free(&draft->stackers[--draft->count]);
    free(draft->stackers);
    draft->stackers = NULL;
}
