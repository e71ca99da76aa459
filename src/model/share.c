#include "model/share.h"

void share_free(struct share *share) {
    id_vec *numbers[] = {&share->lanes, &share->groups, &share->kinds, &share->shapes, &share->names};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        vec_free(numbers[i]);
    trace_release(share->merged);
    vec_each (schema, &share->schemas)
        free(*schema);
    vec_free(&share->schemas);
}
