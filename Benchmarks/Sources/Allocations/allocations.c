#include "allocations.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool isCounting;
static _Atomic int64_t count, held, peak;

#ifdef __GLIBC__
#include <malloc.h>

// An executable's definitions replace glibc's, which stay reachable under these names.
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

static void *allocated(void *block) {
    if (block && isCounting) {
        count += 1;
        int64_t now = held += (int64_t)malloc_usable_size(block);
        if (now > peak) peak = now;
    }
    return block;
}

static void *released(void *block) {
    if (block && isCounting) held -= (int64_t)malloc_usable_size(block);
    return block;
}

void *malloc(size_t size) { return allocated(__libc_malloc(size)); }
void *calloc(size_t items, size_t size) { return allocated(__libc_calloc(items, size)); }
void *realloc(void *block, size_t size) { return allocated(__libc_realloc(released(block), size)); }
void *aligned_alloc(size_t align, size_t size) { return allocated(__libc_memalign(align, size)); }
void free(void *block) { __libc_free(released(block)); }

int posix_memalign(void **block, size_t align, size_t size) {
    *block = aligned_alloc(align, size);
    return *block ? 0 : ENOMEM;
}

static const bool canCount = true;
#else
static const bool canCount = false;
#endif

bool startCountingAllocations(void) {
    count = held = peak = 0;
    isCounting = true;
    return canCount;
}

AllocationTotals stopCountingAllocations(void) {
    isCounting = false;
    return (AllocationTotals){count, peak};
}
