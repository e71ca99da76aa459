/* recovery.h - a way out of any depth, for the one fault that cannot be returned as a value: a mapped file that
 * changes under the code that reads it. What the abandoned calls had allocated is not freed. */
#ifndef LANEVIEW_BASE_RECOVERY_H
#define LANEVIEW_BASE_RECOVERY_H

#include "base/core.h"

/* Calls `run`. False if that was abandoned. */
bool recovery_try(void (*run)(void *context), void *context);

/* Abandons this thread's innermost recovery_try; without one, it aborts. The handler of a fault may call it, if
 * it was installed with SA_NODEFER. */
_Noreturn void recovery_abandon(void);

#endif
