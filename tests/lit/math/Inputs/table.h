// Tests of functions whose results are exact. A table is a type with the inputs as its members and
// a function `rows(Results& results)`, for host and device, made of rows:
//
//   ROW(expression, reference)    the device computes the expression, and the host the reference
//   BOTH(expression, reference)   the same, and the host computes the expression too
//   ON_HOST(declarations)         for the references
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

#include "launch.h"

// All NaNs count as one, and the two zeros as two.
template <class T>
__host__ __device__ uint64_t canonical(T value) {
  if constexpr (std::is_integral_v<T>) {
    return value;
  } else {
    double wide;
    if constexpr (std::is_floating_point_v<T>) {
      wide = value;
    } else {
      wide = float(value);
    }
    uint64_t bits;
    memcpy(&bits, &wide, sizeof bits);
    return wide == wide ? bits : ~0ull;
  }
}

inline long rowsChecked = 0, rowsFailed = 0;

struct Results {
  uint64_t* next;
  const uint64_t* end;
  const void* inputs;
  size_t inputBytes;

  __device__ void add(uint64_t result) { *next++ = result; }

  void compare(const char* where, const char* expression, uint64_t got, uint64_t want) const {
    ++rowsChecked;
    if (got == want || ++rowsFailed > 30) return;
    printf("%s on the %s: got %#lx, want %#lx; inputs", expression, where, got, want);
    for (size_t at = 0; at < inputBytes; at += 4)
      printf(" %08x", static_cast<const uint32_t*>(inputs)[at / 4]);
    printf("\n");
  }

  uint64_t take() {
    if (next == end) abort();
    return *next++;
  }
};

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ROW(expression, ...) results.add(canonical(expression));
#define BOTH ROW
#define ON_HOST(...)
#else
#define ON_HOST(...) __VA_ARGS__
#define ROW(expression, ...) \
  results.compare("device", #expression, results.take(), canonical(__VA_ARGS__));
#define BOTH(expression, ...)  \
  ROW(expression, __VA_ARGS__) \
  results.compare("host", #expression, canonical(expression), canonical(__VA_ARGS__));
#endif

template <class Table>
struct Filled {
  Table table;
  uint64_t results[Table::kMostRows];
};

struct Fill {
  template <class Table>
  __device__ void operator()(Filled<Table>& filled) const {
    Results results{filled.results};
    const Table table = filled.table;
    table.rows(results);
  }
};

// `make` gives the inputs of case i.
template <class Make, class Table = std::invoke_result_t<Make, int>>
void checkTable(int count, Make make) {
  std::vector<Filled<Table>> cases(count);
  for (int i = 0; i < count; ++i) cases[i].table = make(i);
  onDevice(cases, Fill());
  for (Filled<Table>& filled : cases) {
    Results results{filled.results, filled.results + Table::kMostRows, &filled, sizeof(Table)};
    filled.table.rows(results);
  }
}

// The program's argument multiplies the number of random cases.
inline int effort(int argc, char** argv) { return argc > 1 ? atoi(argv[1]) : 1; }

inline int verdict() {
  printf("%ld of %ld results are wrong\n", rowsFailed, rowsChecked);
  return rowsFailed != 0 || rowsChecked == 0;
}
