#include "model/meaning.h"

const char *const CLASS_NAMES[CLASS_COUNT] = {"work", "overhead", "wait", "communication"};

const char *const PART_NAMES[PART_COUNT] = {[PART_NONE] = "none",
                                            [PART_WRAPPER] = "wrapper",
                                            [PART_LOCK] = "lock",
                                            [PART_UNLOCK] = "unlock",
                                            [PART_CRITICAL] = "critical",
                                            [PART_BARRIER] = "barrier",
                                            [PART_COLLECTIVE] = "collective",
                                            [PART_FORK] = "fork",
                                            [PART_PARALLEL] = "parallel",
                                            [PART_JOIN] = "join",
                                            [PART_CONDITION_WAIT] = "condition-wait",
                                            [PART_SIGNAL] = "signal",
                                            [PART_SEND] = "send",
                                            [PART_SYNCHRONOUS_SEND] = "synchronous-send",
                                            [PART_RECEIVE] = "receive",
                                            [PART_POST] = "post",
                                            [PART_COMPLETION] = "completion",
                                            [PART_LAUNCH] = "launch",
                                            [PART_COPY] = "copy",
                                            [PART_DEVICE_WAIT] = "device-wait",
                                            [PART_START_UP] = "start-up",
                                            [PART_TRACER] = "tracer",
                                            [PART_OPERATOR] = "operator",
                                            [PART_ANNOTATION] = "annotation",
                                            [PART_STEP] = "step",
                                            [PART_BROADCAST] = "broadcast",
                                            [PART_GATHER] = "gather",
                                            [PART_COLLECTIVE_POST] = "collective-post",
                                            [PART_TEST] = "test",
                                            [PART_READ_LOCK] = "read-lock",
                                            [PART_SEMAPHORE_WAIT] = "semaphore-wait",
                                            [PART_SEMAPHORE_POST] = "semaphore-post",
                                            [PART_SLEEP] = "sleep",
                                            [PART_IO] = "io",
                                            [PART_BUFFER_WRITE] = "buffer-write",
                                            [PART_POLL] = "poll",
                                            [PART_TAKE] = "take",
                                            [PART_MAY_SYNC] = "may-sync",
                                            [PART_BODY] = "body",
                                            [PART_CONTENTION] = "contention"};

const char *const CLASS_SOURCE_NAMES[SOURCE_COUNT] = {
    [SOURCE_DEFAULT] = "default",   [SOURCE_FORMAT] = "format",     [SOURCE_ROLE] = "role",
    [SOURCE_PARADIGM] = "paradigm", [SOURCE_CATEGORY] = "category", [SOURCE_NAME] = "name",
    [SOURCE_OPTION] = "--class"};

bool meaning_blocks(struct meaning meaning) {
    static const bool BLOCKING[PART_COUNT] = {
        [PART_BARRIER] = true,          [PART_COLLECTIVE] = true, [PART_BROADCAST] = true, [PART_GATHER] = true,
        [PART_SYNCHRONOUS_SEND] = true, [PART_RECEIVE] = true,    [PART_COMPLETION] = true};
    return meaning.class == CLASS_WAIT || (meaning.class == CLASS_COMMUNICATION && BLOCKING[meaning.part]);
}
