#pragma once

#include "virtual_gpu/jit/runtime/runner.h"

namespace lockstep::jit {

inline unsigned lanesOf(const Context& context) { return context.runner->program().lanes; }

/// Rows are packed by their element size, as engine::WaveAccess wants them.
template <class Element>
Element* row(Context& context, unsigned index) {
  return reinterpret_cast<Element*>(context.rows.data()) + size_t{index} * lanesOf(context);
}

/// Makes an access whose inline test has failed, and teaches the site's cache its range.
void performAccess(Context& context, const Strand& strand, const AccessSite& site, uint64_t lanes);

}  // namespace lockstep::jit
