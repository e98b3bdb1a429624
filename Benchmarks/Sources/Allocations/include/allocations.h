#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t count;
    // The most heap memory held at once, beyond what was held at the start.
    int64_t peakBytes;
} AllocationTotals;

// Starts counting on all threads. Returns false where the C library offers no way to.
bool startCountingAllocations(void);
AllocationTotals stopCountingAllocations(void);
