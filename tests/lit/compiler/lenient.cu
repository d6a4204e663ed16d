// nvcc takes all of this, and programs rely on it.
// RUN: lockstep run -O2 -w %s
// clang-format off
template <class T>
struct Box {
  T value;
  __host__ __device__ T& get();
};
template <class T>
T& Box<T>::get() { return value; }

int twice(int);
__host__ __device__ int twice(int x) { return 2 * x; }

int onHost() { return 4; }
__host__ __device__ int neverOnDevice(bool calls) {
  if (calls) { return onHost() + onHost(); }
  return 0;
}

__device__ int forgetsToReturn(int* out) { *out += 1; }

template <class T>
__global__ void kernel(T* out);
template <class T>
void kernel(T* out) {
  out->get() = twice(3);
  forgetsToReturn(&out->value);
}

int main(int count, char**) {
  Box<int>* box;
  cudaMallocManaged(&box, sizeof *box);
  kernel<Box<int>> << <1, 1 >> >(box);
  cudaDeviceSynchronize();
  assert(box->get() == 7 && neverOnDevice(true) == 8);

  const int large = INT_MAX - 1 + count;
  assert(!(large + 1 > large));
}
