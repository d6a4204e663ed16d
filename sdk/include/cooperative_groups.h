// Cooperative groups: blocks, grids, tiles and coalesced groups.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#ifdef __LOCKSTEP_SINGLE_SOURCE__
#include "lockstep/groups/cluster.h"
#include "lockstep/groups/coalesced.h"
#include "lockstep/groups/thread_group.h"
#include "lockstep/groups/tiles.h"
#endif

#endif
