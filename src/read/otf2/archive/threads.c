/* threads.c - the records of threads' lives and of their dealings with each other. */
#include "read/otf2/archive/reading.h"

static OTF2_CallbackCode on_sync(EVENT_PARAMETERS, enum edge_type type, uint64_t object) {
    BEGIN_EVENT;
    reading_sync(reading, time_ns, object, type);
    return OTF2_CALLBACK_SUCCESS;
}

/* The run spans the lives of its threads and programs, which may outlast their regions. */
static void note_life(struct reading *reading, bool ends) {
    reading->life = span_union(reading->life, (struct span){reading->last_ns, reading->last_ns});
    reading->ended = ends;
}

/* Threads and tasks are numbered apart. */
static uint64_t thread_object(OTF2_CommRef contingent, uint64_t sequence) {
    return ((uint64_t)contingent << 40 ^ sequence) | UINT64_C(1) << 63;
}

static uint64_t task_object(OTF2_CommRef team, uint32_t creator, uint32_t generation) {
    return ((uint64_t)team << 48 ^ (uint64_t)creator << 32 ^ generation) & ~(UINT64_C(1) << 63);
}

static OTF2_CallbackCode on_program_begin(EVENT_PARAMETERS, OTF2_StringRef name, uint32_t count,
                                          const OTF2_StringRef *arguments) {
    (void)name, (void)count, (void)arguments;
    BEGIN_EVENT;
    note_life(reading, false);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_end(EVENT_PARAMETERS, int64_t status) {
    (void)status;
    BEGIN_EVENT;
    note_life(reading, true);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_create(EVENT_PARAMETERS, OTF2_CommRef contingent, uint64_t sequence) {
    return on_sync(EVENT_ARGUMENTS, EDGE_CREATE, thread_object(contingent, sequence));
}

static OTF2_CallbackCode on_wait(EVENT_PARAMETERS, OTF2_CommRef contingent, uint64_t sequence) {
    return on_sync(EVENT_ARGUMENTS, EDGE_WAITED, thread_object(contingent, sequence));
}

static OTF2_CallbackCode on_begin(EVENT_PARAMETERS, OTF2_CommRef contingent, uint64_t sequence) {
    on_sync(EVENT_ARGUMENTS, EDGE_BEGIN, thread_object(contingent, sequence));
    note_life(context, false);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_end(EVENT_PARAMETERS, OTF2_CommRef contingent, uint64_t sequence) {
    on_sync(EVENT_ARGUMENTS, EDGE_END, thread_object(contingent, sequence));
    note_life(context, true);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_fork(EVENT_PARAMETERS, OTF2_Paradigm model, uint32_t threads) {
    (void)model, (void)threads;
    return on_sync(EVENT_ARGUMENTS, EDGE_FORK, 0);
}

static OTF2_CallbackCode on_join(EVENT_PARAMETERS, OTF2_Paradigm model) {
    (void)model;
    return on_sync(EVENT_ARGUMENTS, EDGE_JOIN, 0);
}

static OTF2_CallbackCode on_team_begin(EVENT_PARAMETERS, OTF2_CommRef team) {
    return on_sync(EVENT_ARGUMENTS, EDGE_TEAM_BEGIN, team);
}

static OTF2_CallbackCode on_team_end(EVENT_PARAMETERS, OTF2_CommRef team) {
    return on_sync(EVENT_ARGUMENTS, EDGE_TEAM_END, team);
}

static OTF2_CallbackCode on_acquire(EVENT_PARAMETERS, OTF2_Paradigm model, uint32_t lock, uint32_t turn) {
    (void)turn;
    return on_sync(EVENT_ARGUMENTS, EDGE_ACQUIRE, (uint64_t)model << 32 | lock);
}

static OTF2_CallbackCode on_release(EVENT_PARAMETERS, OTF2_Paradigm model, uint32_t lock, uint32_t turn) {
    (void)turn;
    return on_sync(EVENT_ARGUMENTS, EDGE_RELEASE, (uint64_t)model << 32 | lock);
}

static OTF2_CallbackCode on_task_create(EVENT_PARAMETERS, OTF2_CommRef team, uint32_t creator,
                                        uint32_t generation) {
    return on_sync(EVENT_ARGUMENTS, EDGE_CREATE, task_object(team, creator, generation));
}

static OTF2_CallbackCode on_task_switch(EVENT_PARAMETERS, OTF2_CommRef team, uint32_t creator,
                                        uint32_t generation) {
    return on_sync(EVENT_ARGUMENTS, EDGE_BEGIN, task_object(team, creator, generation));
}

static OTF2_CallbackCode on_task_complete(EVENT_PARAMETERS, OTF2_CommRef team, uint32_t creator,
                                          uint32_t generation) {
    return on_sync(EVENT_ARGUMENTS, EDGE_END, task_object(team, creator, generation));
}

void threads_register(OTF2_EvtReaderCallbacks *callbacks) {
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
    OTF2_EvtReaderCallbacks_SetThreadCreateCallback(callbacks, on_create);
    OTF2_EvtReaderCallbacks_SetThreadWaitCallback(callbacks, on_wait);
    OTF2_EvtReaderCallbacks_SetThreadBeginCallback(callbacks, on_begin);
    OTF2_EvtReaderCallbacks_SetThreadEndCallback(callbacks, on_end);
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(callbacks, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadJoinCallback(callbacks, on_join);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(callbacks, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(callbacks, on_team_end);
    OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback(callbacks, on_acquire);
    OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback(callbacks, on_release);
    OTF2_EvtReaderCallbacks_SetThreadTaskCreateCallback(callbacks, on_task_create);
    OTF2_EvtReaderCallbacks_SetThreadTaskSwitchCallback(callbacks, on_task_switch);
    OTF2_EvtReaderCallbacks_SetThreadTaskCompleteCallback(callbacks, on_task_complete);
}
