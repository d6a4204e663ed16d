// Programs whose every wait is needed. The argument is the line of the one to leave out, or 0.
#include <cstdio>
#include <cstdlib>
#include <thread>

static int droppedLine;
#define WAIT(call) (__LINE__ != droppedLine ? void(call) : void())

constexpr int kCount = 256;
constexpr size_t kBytes = kCount * sizeof(int);

__global__ void number(int* out, int first) { out[threadIdx.x] = first + threadIdx.x; }
__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void add(const int* in, int* out) { out[threadIdx.x] += in[threadIdx.x]; }

static volatile int sink;

struct Resources {
  Resources() {
    for (cudaStream_t* stream : {&a, &b, &c})
      cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
    for (cudaEvent_t* event : {&first, &second, &third}) cudaEventCreate(event);
    for (int** memory : {&x, &y, &z}) cudaMalloc(memory, kBytes), cudaMemset(*memory, 0, kBytes);
    cudaMallocHost(&pinned, kBytes);
    cudaMallocManaged(&managed, kBytes);
    for (int index = 0; index < kCount; ++index) pinned[index] = managed[index] = index;
    cudaDeviceSynchronize();
  }
  ~Resources() { cudaDeviceSynchronize(); }

  cudaStream_t a, b, c;
  cudaEvent_t first, second, third;
  int *x, *y, *z, *pinned, *managed;
};

static void pipeline(const Resources& r) {
  for (int round = 0; round < 3; ++round) {
    WAIT(cudaEventSynchronize(r.first));
    r.pinned[0] = round;
    WAIT(cudaStreamWaitEvent(r.a, r.second));
    cudaMemcpyAsync(r.x, r.pinned, kBytes, cudaMemcpyHostToDevice, r.a);
    cudaEventRecord(r.first, r.a);
    WAIT(cudaStreamWaitEvent(r.b, r.first));
    WAIT(cudaStreamWaitEvent(r.b, r.third));
    twice<<<1, kCount, 0, r.b>>>(r.x, r.y);
    cudaEventRecord(r.second, r.b);
    WAIT(cudaStreamWaitEvent(r.c, r.second));
    cudaMemcpyAsync(r.managed, r.y, kBytes, cudaMemcpyDefault, r.c);
    cudaEventRecord(r.third, r.c);
  }
  WAIT(cudaStreamSynchronize(r.c));
  sink = r.managed[0];
}

static void forkAndJoin(const Resources& r) {
  number<<<1, kCount, 0, r.a>>>(r.x, 1);
  cudaEventRecord(r.first, r.a);
  WAIT(cudaStreamWaitEvent(r.b, r.first));
  WAIT(cudaStreamWaitEvent(r.c, r.first));
  twice<<<1, kCount, 0, r.b>>>(r.x, r.y);
  twice<<<1, kCount, 0, r.c>>>(r.x, r.z);
  cudaEventRecord(r.second, r.b);
  cudaEventRecord(r.third, r.c);
  WAIT(cudaStreamWaitEvent(r.a, r.second));
  WAIT(cudaStreamWaitEvent(r.a, r.third));
  add<<<1, kCount, 0, r.a>>>(r.y, r.z);
}

static void graph(const Resources& r) {
  cudaGraph_t captured;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(r.a, cudaStreamCaptureModeGlobal);
  cudaEventRecord(r.first, r.a);
  cudaStreamWaitEvent(r.b, r.first);
  add<<<1, kCount, 0, r.a>>>(r.z, r.x);
  cudaEventRecord(r.second, r.a);
  WAIT(cudaStreamWaitEvent(r.b, r.second));
  twice<<<1, kCount, 0, r.b>>>(r.x, r.y);
  cudaEventRecord(r.third, r.b);
  cudaStreamWaitEvent(r.a, r.third);
  cudaStreamEndCapture(r.a, &captured);
  cudaGraphInstantiate(&executable, captured);
  number<<<1, kCount, 0, r.c>>>(r.z, 1);
  WAIT(cudaStreamSynchronize(r.c));
  cudaGraphLaunch(executable, r.a);
  WAIT(cudaStreamSynchronize(r.a));
  cudaMemcpy(r.pinned, r.y, kBytes, cudaMemcpyDeviceToHost);
}

static void pool(const Resources& r) {
  int* scratch;
  cudaMallocAsync(&scratch, kBytes, r.a);
  cudaEventRecord(r.first, r.a);
  WAIT(cudaStreamWaitEvent(r.b, r.first));
  number<<<1, kCount, 0, r.b>>>(scratch, 1);
  cudaEventRecord(r.second, r.b);
  WAIT(cudaStreamWaitEvent(r.c, r.second));
  cudaFreeAsync(scratch, r.c);
}

static void host(const Resources& r) {
  add<<<1, kCount>>>(r.x, r.managed);
  WAIT(cudaDeviceSynchronize());
  sink = r.managed[5];
  cudaMemsetAsync(r.y, 1, kBytes);
  WAIT(cudaStreamSynchronize(nullptr));
  cudaMemcpyAsync(r.pinned, r.y, kBytes, cudaMemcpyDeviceToHost, r.a);
  cudaEventRecord(r.first, r.a);
  WAIT(cudaStreamWaitEvent(r.b, r.first));
  cudaLaunchHostFunc(r.b, [](void* data) { sink = *static_cast<int*>(data); }, r.pinned);
}

static void threads(const Resources& r) {
  std::thread([&] {
    number<<<1, kCount, 0, cudaStreamPerThread>>>(r.x, 1);
    WAIT(cudaStreamSynchronize(cudaStreamPerThread));
  }).join();
  twice<<<1, kCount, 0, r.a>>>(r.x, r.y);
}

int main(int, char** argv) {
  droppedLine = atoi(argv[1]);
  for (const auto program : {pipeline, forkAndJoin, graph, pool, host, threads})
    program(Resources());
  return cudaGetLastError() != cudaSuccess;
}
