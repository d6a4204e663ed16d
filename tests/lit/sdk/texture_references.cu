// RUN: lockstep run %s
// RUN: lockstep check %s
texture<int> linear;
texture<unsigned char, cudaTextureType2D, cudaReadModeNormalizedFloat> image;
surface<void, cudaSurfaceType2D> canvas;
__managed__ float results[2];

__global__ void paint() { surf2Dwrite<unsigned char>(255 * threadIdx.x, canvas, threadIdx.x, 0); }

__global__ void fetch() {
  results[0] = tex1Dfetch(linear, 1);
  results[1] = tex2D(image, 1.0f, 0.5f);
}

int main() {
  int values[] = {3, 4, 5, 6}, *memory;
  assert(!cudaMalloc(&memory, sizeof values));
  assert(!cudaMemcpy(memory, values, sizeof values, cudaMemcpyHostToDevice));
  assert(!cudaBindTexture(nullptr, linear, memory));

  cudaArray_t array;
  assert(!cudaMallocArray(&array, &image.channelDesc, 2, 1, cudaArraySurfaceLoadStore));
  assert(!cudaBindSurfaceToArray(canvas, array));
  paint<<<1, 2>>>();
  image.filterMode = cudaFilterModeLinear;
  assert(!cudaBindTextureToArray(image, array));
  fetch<<<1, 1>>>();
  assert(!cudaDeviceSynchronize() && results[0] == 4 && fabsf(results[1] - 0.5f) < 1e-4f);

  image.filterMode = cudaFilterModePoint;
  fetch<<<1, 1>>>();
  assert(!cudaDeviceSynchronize() && results[1] == 1);

  size_t offset = 0;
  assert(!cudaBindTexture(&offset, linear, memory + 2, 8) && offset == 8);
  assert(!cudaUnbindTexture(image));
}
