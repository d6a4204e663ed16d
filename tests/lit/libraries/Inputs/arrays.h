// Device arrays, for tests that compare them with the host's.
#pragma once

#include <cuda_runtime.h>

#include <cassert>
#include <vector>

template <class T>
struct Array {
  Array(const std::vector<T>& values) : size(values.size()) {
    assert(!cudaMalloc(&data, size * sizeof(T)));
    assert(!cudaMemcpy(data, values.data(), size * sizeof(T), cudaMemcpyHostToDevice));
  }
  Array(std::initializer_list<T> values) : Array(std::vector<T>(values)) {}
  Array(const Array&) = delete;
  ~Array() { cudaFree(data); }

  operator T*() const { return data; }

  std::vector<T> read() const {
    std::vector<T> values(size);
    assert(!cudaMemcpy(values.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  bool holds(const std::vector<T>& expected) const { return read() == expected; }

  T* data = nullptr;
  size_t size;
};
