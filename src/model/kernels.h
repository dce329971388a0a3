// The arithmetic of an encoder, compiled once per instruction set and chosen at run time.
//
// Matrix products are in integers: weights are rounded once with a scale per output, and
// activations on the fly with a scale and an offset per row. Everything else is in floats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>
#include <vector>

#include "model/precision.h"

namespace discern::model {

// Every matrix width is a multiple of the first, every attention head's of the second.
inline constexpr size_t kWidthMultiple = 64;
inline constexpr size_t kHeadMultiple = 32;
// Kernels work in tiles, so they may read and write this many rows past the last one.
inline constexpr size_t kSpareRows = 8;

// Starts on a cache line: a vector load that straddles two costs double. Aligns by itself, as
// glibc cannot reuse a freed aligned block of the same size, and so grows with every call.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr size_t kLine = 64;

  // NOLINTBEGIN(readability-identifier-naming): the standard's names.
  T* allocate(size_t count) {
    auto* block = static_cast<uint8_t*>(::operator new(count * sizeof(T) + kLine));
    const size_t skipped = kLine - reinterpret_cast<uintptr_t>(block) % kLine;
    block[skipped - 1] = static_cast<uint8_t>(skipped);
    return reinterpret_cast<T*>(block + skipped);
  }
  void deallocate(T* memory, size_t /*count*/) {
    auto* start = reinterpret_cast<uint8_t*>(memory);
    ::operator delete(start - start[-1]);
  }
  // NOLINTEND(readability-identifier-naming)
  bool operator==(const CacheLineAllocator&) const = default;
};

template <typename T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

// Makes scratch space hold at least `size` elements.
template <typename Vector>
void Grow(Vector& scratch, size_t size) {
  if (scratch.size() < size) scratch.resize(size);
}

// A linear layer in the layout of the kernels that packed it.
struct PackedMatrix {
  size_t inputs = 0;
  size_t outputs = 0;
  bool rotated = false;          // So its inputs must be rotated too.
  AlignedVector<int32_t> words;  // Four bytes or two shorts each; a panel of outputs at a time.
  std::vector<float> scales;     // Per output: the weight that the integer 1 stands for.
  std::vector<float> sums;       // Per output: the sum of its rounded weights.
  std::vector<float> bias;
};

// Rows of activations, each value standing for `offset + step * integer`.
struct RoundedRows {
  size_t count = 0;
  AlignedVector<int32_t> words;
  std::vector<float> steps;
  std::vector<float> offsets;
};

// What becomes of a product on its way to the output.
enum class Finish : uint8_t { kStore, kGelu, kAdd };

struct LayerNorm {
  std::vector<float> gain;
  std::vector<float> bias;
  float epsilon = 0;
};

// DeBERTa's attention also weighs how far a query is from a key, in buckets of distance.
struct RelativePositions {
  std::vector<uint16_t> buckets;  // By query minus key, with distance 0 in the middle. Ascending.
  size_t stride = 0;              // The number of buckets, and room for a tile to overrun.
  AlignedVector<float> queries;   // Each [width, stride].
  AlignedVector<float> keys;
};

// Self-attention over one sequence.
struct Attention {
  const float* projections = nullptr;  // Per token: its query, key and value, each `width` wide.
  size_t tokens = 0;
  size_t queries = 0;  // Only this many leading tokens get an output.
  size_t width = 0;
  size_t heads = 0;
  const RelativePositions* relative = nullptr;
};

struct Kernels {
  std::string_view name;
  // Packs the weights of `kWidthMultiple` outputs, a row each, after those packed before.
  void (*pack)(const float* rows, PackedMatrix& matrix);
  // Adds `left` [kWidthMultiple, depth] times `right` [depth, width] to `out`, in floats.
  void (*add_product)(const float* left, const float* right, size_t depth, size_t width,
                      float* out);
  // Turns each row by a fixed rotation that spreads an outlier over many columns. Done to both
  // weights and inputs, it leaves a product as it was but lessens the error of rounding.
  void (*rotate)(float* rows, size_t count, size_t width);
  void (*round)(const float* rows, size_t count, size_t width, RoundedRows& rounded);
  void (*multiply)(const RoundedRows& rows, const PackedMatrix& matrix, Finish finish, float* out);
  void (*normalize)(const LayerNorm& norm, size_t count, float* rows);
  void (*attend)(const Attention& attention, AlignedVector<float>& scratch, float* out);
};

// Every set that this processor can run at `precision`, fastest first. Never empty.
std::vector<const Kernels*> AvailableKernels(Precision precision);

}  // namespace discern::model
