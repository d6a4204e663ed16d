#include "virtual_gpu/engine/matrix/products.h"

#include "virtual_gpu/host/host.h"

namespace lockstep::engine {

void multiply(ir::MatrixProduct product, const ir::Program& program, const Matrices& matrices) {
  static const auto chosen = host::forSimdLevel([](auto level) { return &multiplyAt<level>; });
  chosen(product, program, matrices);
}

void multiply(ir::MatrixProduct product, const ir::Program& program, std::byte* operands) {
  const ir::MatrixRegisters registers = registersOf(product, program.lanes);
  const auto row = [&](unsigned index) {
    return operands + index * program.lanes * bitWidth(product.carrier()) / 8;
  };
  const unsigned metadata = registers.firstSum() + registers.sums;
  const unsigned scales = metadata + registers.metadata;
  multiply(product, program,
           {row(0), row(registers.a), row(registers.firstSum()), row(metadata), row(scales),
            row(scales + 1)});
}

}  // namespace lockstep::engine
