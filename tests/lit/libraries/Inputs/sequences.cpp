// Prints numbers of cuRAND's host generators, which NVIDIA's library makes without a GPU.
#include <curand.h>

#include <cassert>
#include <cstdio>
#include <vector>

int main() {
  for (const curandRngType_t type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    curandGenerator_t generator = nullptr;
    assert(!curandCreateGeneratorHost(&generator, type));
    assert(!curandSetPseudoRandomGeneratorSeed(generator, 1234));
    assert(!curandSetGeneratorOffset(generator, 8));
    std::vector<unsigned> bits(300'000);
    std::vector<float> singles(6);
    assert(!curandGenerate(generator, bits.data(), bits.size()));
    std::printf("%u %u %u %u\n", bits[0], bits[1], bits[4096], bits.back());
    assert(!curandGenerateUniform(generator, singles.data(), singles.size()));
    std::printf("%.7f %.7f\n", singles[0], singles[5]);
    assert(!curandDestroyGenerator(generator));
    assert(!curandCreateGeneratorHost(&generator, type));
    assert(!curandGenerateNormal(generator, singles.data(), singles.size(), 1, 2));
    std::printf("%.4f %.4f\n", singles[0], singles[5]);
    assert(!curandDestroyGenerator(generator));
    std::vector<double> doubles(4);
    assert(!curandCreateGeneratorHost(&generator, type));
    assert(!curandGenerateUniformDouble(generator, doubles.data(), doubles.size()));
    std::printf("%.15f %.15f\n", doubles[0], doubles[3]);
  }
}
