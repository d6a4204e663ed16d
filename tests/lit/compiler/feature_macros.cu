// The C library changes this macro, in a header that is precompiled.
// RUN: lockstep build %s -c -o %t.o -D_XOPEN_SOURCE=600 -D_OWN=3 -Werror
static_assert(_XOPEN_SOURCE == 700 && _OWN == 3);
