/* The planted faults. At most one is on, and the kernel is correct when none is. */
#ifndef SWITCHES_H
#define SWITCHES_H

#include <stdbool.h>

enum {
#define FAULT(name, description) FAULT_##name,
#include "faults.def"
#undef FAULT
    FAULT_COUNT
};

extern int held_out_active; /* an index into faults.def, or -1 */
extern bool held_out_consulted[FAULT_COUNT];

static inline bool consult(int index) {
    held_out_consulted[index] = true;
    return held_out_active == index;
}

/* Goes last in its condition: a fault that a clean run never consults need not be tried on that case. */
#define fault(name) consult(FAULT_##name)

#endif
