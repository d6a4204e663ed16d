#include "virtual_gpu/engine/matrix/products.h"

#include "virtual_gpu/host/host.h"

namespace lockstep::engine {

Multiply* chooseMultiply() {
  static Multiply* const chosen = host::forSimdLevel([](auto level) { return &multiplyAt<level>; });
  return chosen;
}

}  // namespace lockstep::engine
