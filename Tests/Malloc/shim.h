// Swift's Glibc module leaves out this header, and with it mallinfo2.
#ifdef __linux__
#include <malloc.h>
#endif
