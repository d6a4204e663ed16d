// What the driver and runtime APIs share.
#ifndef __LOCKSTEP_API_COMMON_H__
#define __LOCKSTEP_API_COMMON_H__

#include <stddef.h>
#include <stdint.h>

#define __LOCKSTEP_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define __LOCKSTEP_DEFAULT(value) = value
#else
#define __LOCKSTEP_DEFAULT(value)
#endif

#endif
