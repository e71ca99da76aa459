/* skipped.c - counts the records that laneview makes no use of, by type. */
#include "base/text.h"
#include "read/otf2/archive/reading.h"

#define U8 __attribute__((unused)) uint8_t
#define U32 __attribute__((unused)) uint32_t
#define U64 __attribute__((unused)) uint64_t
#define I64 __attribute__((unused)) int64_t

#define TYPES(X)                                                                                               \
    X(MpiRequestTest, EVENT_PARAMETERS, U64 a)                                                                 \
    X(CommCreate, EVENT_PARAMETERS, U32 a)                                                                     \
    X(CommDestroy, EVENT_PARAMETERS, U32 a)                                                                    \
    X(RmaWinCreate, EVENT_PARAMETERS, U32 a)                                                                   \
    X(RmaWinDestroy, EVENT_PARAMETERS, U32 a)                                                                  \
    X(RmaCollectiveBegin, EVENT_PARAMETERS)                                                                    \
    X(RmaCollectiveEnd, EVENT_PARAMETERS, U8 a, U32 b, U32 c, U32 d, U64 e, U64 f)                             \
    X(RmaGroupSync, EVENT_PARAMETERS, U32 a, U32 b, U32 c)                                                     \
    X(RmaRequestLock, EVENT_PARAMETERS, U32 a, U32 b, U64 c, U8 d)                                             \
    X(RmaAcquireLock, EVENT_PARAMETERS, U32 a, U32 b, U64 c, U8 d)                                             \
    X(RmaTryLock, EVENT_PARAMETERS, U32 a, U32 b, U64 c, U8 d)                                                 \
    X(RmaReleaseLock, EVENT_PARAMETERS, U32 a, U32 b, U64 c)                                                   \
    X(RmaSync, EVENT_PARAMETERS, U32 a, U32 b, U8 c)                                                           \
    X(RmaWaitChange, EVENT_PARAMETERS, U32 a)                                                                  \
    X(RmaPut, EVENT_PARAMETERS, U32 a, U32 b, U64 c, U64 d)                                                    \
    X(RmaGet, EVENT_PARAMETERS, U32 a, U32 b, U64 c, U64 d)                                                    \
    X(RmaAtomic, EVENT_PARAMETERS, U32 a, U32 b, U8 c, U64 d, U64 e, U64 f)                                    \
    X(RmaOpCompleteBlocking, EVENT_PARAMETERS, U32 a, U64 b)                                                   \
    X(RmaOpCompleteNonBlocking, EVENT_PARAMETERS, U32 a, U64 b)                                                \
    X(RmaOpTest, EVENT_PARAMETERS, U32 a, U64 b)                                                               \
    X(RmaOpCompleteRemote, EVENT_PARAMETERS, U32 a, U64 b)                                                     \
    X(IoCreateHandle, EVENT_PARAMETERS, U32 a, U8 b, U32 c, U32 d)                                             \
    X(IoDestroyHandle, EVENT_PARAMETERS, U32 a)                                                                \
    X(IoDuplicateHandle, EVENT_PARAMETERS, U32 a, U32 b, U32 c)                                                \
    X(IoSeek, EVENT_PARAMETERS, U32 a, I64 b, U8 c, U64 d)                                                     \
    X(IoChangeStatusFlags, EVENT_PARAMETERS, U32 a, U32 b)                                                     \
    X(IoDeleteFile, EVENT_PARAMETERS, U8 a, U32 b)                                                             \
    X(IoOperationBegin, EVENT_PARAMETERS, U32 a, U8 b, U32 c, U64 d, U64 e)                                    \
    X(IoOperationTest, EVENT_PARAMETERS, U32 a, U64 b)                                                         \
    X(IoOperationIssued, EVENT_PARAMETERS, U32 a, U64 b)                                                       \
    X(IoOperationComplete, EVENT_PARAMETERS, U32 a, U64 b, U64 c)                                              \
    X(IoOperationCancelled, EVENT_PARAMETERS, U32 a, U64 b)                                                    \
    X(IoAcquireLock, EVENT_PARAMETERS, U32 a, U8 b)                                                            \
    X(IoReleaseLock, EVENT_PARAMETERS, U32 a, U8 b)                                                            \
    X(IoTryLock, EVENT_PARAMETERS, U32 a, U8 b)

#define NUMBER(type, ...) TYPE_##type,
enum { TYPES(NUMBER) TYPE_COUNT };
_Static_assert((int)TYPE_COUNT <= (int)SKIPPED_TYPES, "each type needs a count");

#define NAME(type, ...) #type,
static const char *const NAMES[] = {TYPES(NAME)};

#define COUNTER(type, ...)                                                                                     \
    static OTF2_CallbackCode on_##type(__VA_ARGS__) {                                                          \
        BEGIN_EVENT;                                                                                           \
        reading->counts.skipped[TYPE_##type]++;                                                                \
        return OTF2_CALLBACK_SUCCESS;                                                                          \
    }
TYPES(COUNTER)

void skipped_register(OTF2_EvtReaderCallbacks *callbacks) {
#define REGISTER(type, ...) OTF2_EvtReaderCallbacks_Set##type##Callback(callbacks, on_##type);
    TYPES(REGISTER)
}

void skipped_note(struct builder *builder, const struct counts *counts) {
    char list[1600] = "";
    for (size_t type = 0; type <= TYPE_COUNT; type++) {
        int64_t count = type < TYPE_COUNT ? counts->skipped[type] : counts->records - counts->known_records;
        if (count > 0)
            text_append(list, sizeof list, "%s%s %s", *list ? ", " : "", format_count(count).text,
                        type < TYPE_COUNT ? NAMES[type] : "of other types");
    }
    if (*list) builder_note(builder, "records that laneview does not show were skipped: %s", list);
}
