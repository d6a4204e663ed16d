// The findings about commands that nothing orders.
#pragma once

#include "tools/check/streams/command.h"

namespace lockstep::check {

/// `where` is that of the first byte that both have accessed.
FindingRecord describeRace(const Trace& later, const Trace& earlier, const Diagnosis& where);

/// `freeing` is null if the host has freed it at once.
FindingRecord describeEarlyFree(const Trace& use, const Command* freeing, const HostStack& freedBy,
                                const Diagnosis& where);

FindingRecord describeHostRace(const HostStack& host, bool writes, const Trace& work,
                               const Diagnosis& where);

}  // namespace lockstep::check
