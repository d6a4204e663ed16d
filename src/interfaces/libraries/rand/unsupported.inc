// To add one of these, define it and take it off this list.
// clang-format off
UNSUPPORTED(curandCreatePoissonDistribution) UNSUPPORTED(curandDestroyDistribution)
UNSUPPORTED(curandGeneratePoisson) UNSUPPORTED(curandGeneratePoissonMethod)
UNSUPPORTED(curandGetDirectionVectors32) UNSUPPORTED(curandGetDirectionVectors64)
UNSUPPORTED(curandGetScrambleConstants32) UNSUPPORTED(curandGetScrambleConstants64)
