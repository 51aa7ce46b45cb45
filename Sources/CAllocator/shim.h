#pragma once
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Otherwise a job hands its buffers back to the kernel after each group, and faults them in again for the next. */
static inline void ntag_keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_TOP_PAD, 2 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}
