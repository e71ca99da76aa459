#include "read/otf2/archive/roles.h"

#include "read/meanings.h"

static struct meaning of_role(OTF2_RegionRole role) {
    switch (role) {
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER: return (struct meaning){CLASS_WAIT, PART_BARRIER, SOURCE_ROLE};
    case OTF2_REGION_ROLE_CRITICAL:
    case OTF2_REGION_ROLE_ORDERED: return (struct meaning){CLASS_WAIT, PART_CRITICAL, SOURCE_ROLE};
    case OTF2_REGION_ROLE_TASK_WAIT:
    case OTF2_REGION_ROLE_THREAD_WAIT: return (struct meaning){CLASS_WAIT, PART_JOIN, SOURCE_ROLE};
    case OTF2_REGION_ROLE_TASK_CREATE:
    case OTF2_REGION_ROLE_THREAD_CREATE: return (struct meaning){CLASS_OVERHEAD, PART_FORK, SOURCE_ROLE};
    case OTF2_REGION_ROLE_COLL_ONE2ALL:
    case OTF2_REGION_ROLE_COLL_ALL2ONE:
    case OTF2_REGION_ROLE_COLL_ALL2ALL:
    case OTF2_REGION_ROLE_COLL_OTHER:
        return (struct meaning){CLASS_COMMUNICATION, PART_COLLECTIVE, SOURCE_ROLE};
    case OTF2_REGION_ROLE_POINT2POINT:
    case OTF2_REGION_ROLE_RMA: return (struct meaning){CLASS_COMMUNICATION, PART_NONE, SOURCE_ROLE};
    default: return (struct meaning){CLASS_WORK, PART_NONE, SOURCE_DEFAULT};
    }
}

struct meaning otf2_meaning(const char *name, OTF2_RegionRole role, OTF2_Paradigm paradigm) {
    struct meaning named = meaning_of_name(slice_of(name)), given = of_role(role);
    bool artificial = role == OTF2_REGION_ROLE_ARTIFICIAL;
    switch (paradigm) {
    case OTF2_PARADIGM_MEASUREMENT_SYSTEM:
        return (struct meaning){CLASS_OVERHEAD, PART_TRACER, SOURCE_PARADIGM};
    case OTF2_PARADIGM_MPI:
    case OTF2_PARADIGM_SHMEM:
    case OTF2_PARADIGM_GASPI:
    case OTF2_PARADIGM_UPC:
        /* Score-P has put a region PARALLEL around all that lies between MPI_Init and MPI_Finalize. */
        if (artificial) return (struct meaning){CLASS_WORK, PART_WRAPPER, SOURCE_ROLE};
        return (struct meaning){CLASS_COMMUNICATION, named.part ? named.part : given.part, SOURCE_PARADIGM};
    case OTF2_PARADIGM_CUDA:
    case OTF2_PARADIGM_HIP:
    case OTF2_PARADIGM_OPENCL:
    case OTF2_PARADIGM_OPENACC:
        if (artificial) return (struct meaning){CLASS_OVERHEAD, PART_TRACER, SOURCE_ROLE};
        if (given.part == PART_BARRIER) given.part = PART_DEVICE_WAIT;
        break;
    default: break;
    }
    return given.source == SOURCE_DEFAULT || named.class == CLASS_COMMUNICATION ? named : given;
}
