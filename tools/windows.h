/* Comes before each kernel on Windows, so that it needs only the system's C library and not MinGW's, which zig
   would spend minutes compiling. */

#define _USE_MATH_DEFINES
#include <math.h>
#include <stdio.h>

#undef isnan
#undef isinf
#undef isfinite
#undef signbit
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)
#define vsnprintf PyOS_vsnprintf

int __stdcall start_library(void *library, unsigned long reason, void *reserved) { return 1; }
