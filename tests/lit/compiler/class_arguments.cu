// A class that is passed by value is the very object that its caller destroys.
// RUN: %everywhere %s
// RUN: lockstep run %s -O0 -rdc=true
__device__ int alive;

struct Owner {
  __device__ Owner() { ++alive; }
  __device__ Owner(Owner&& other) : owns(other.owns) { other.owns = false; }
  __device__ ~Owner() { alive -= owns; }

  bool owns = true;
  const Owner* self = this;
};

struct Pair {
  int first, second;
};

__device__ __noinline__ Owner pass(Owner owner) {
  assert(owner.self == &owner);
  return owner;
}

__device__ __noinline__ int add(Pair pair) { return pair.first += pair.second; }
extern "C" __device__ __noinline__ int subtract(Pair pair) { return pair.first -= pair.second; }

__global__ void kernel(Pair pair, int choice) {
  {
    const Owner last = pass(pass(Owner()));
    assert(alive == 1);
  }
  assert(alive == 0);
  int (*const functions[])(Pair) = {add, subtract};
  assert(functions[choice](pair) == 8 && functions[1 - choice](pair) == 2);
  assert(add(pair) == 8 && subtract(pair) == 2 && pair.first == 5);
}

int main() {
  kernel<<<1, 1>>>({5, 3}, 0);
  return cudaDeviceSynchronize();
}
