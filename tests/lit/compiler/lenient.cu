// Programs rely on all of this. nvcc 13 takes it, except for the kernel defined without __global__.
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
struct Scaler {
  template <int N> __device__ static T times(T x) { return x * N; }
  template <int N> __device__ static void scale(T* x, T* y) { *x *= N, *y *= N; }
  template <int N> __device__ void add(T* x, T* y) const { *x += N, *y += N; }
};
template <class T, int N>
__device__ void omitsTemplate(T x, T y) {
  const Scaler<T> scaler, *pointer = &scaler;
  x = Scaler<T>::times<N>(x) + Scaler<T>::times<2>(y);
  Scaler<T>::scale<N>(&x, &y);
  scaler.add<N>(&x, &y);
  pointer->add<N + 1>(&x, &y);
  assert(x == (1 * 3 + 2 * 2) * 3 + 3 + 4 && y == 2 * 3 + 3 + 4);
}

template <class T>
__global__ void kernel(T* out);
template <class T>
void kernel(T* out) {
  out->get() = twice(3);
  forgetsToReturn(&out->value);
  omitsTemplate<int, 3>(1, 2);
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
