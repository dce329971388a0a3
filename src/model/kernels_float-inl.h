// Attention, layer norm and GELU. Included once per instruction set by kernels.cc.
#if defined(DISCERN_MODEL_KERNELS_FLOAT) == defined(HWY_TARGET_TOGGLE)
#ifdef DISCERN_MODEL_KERNELS_FLOAT
#undef DISCERN_MODEL_KERNELS_FLOAT
#else
#define DISCERN_MODEL_KERNELS_FLOAT
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "model/kernels.h"

// A tile stays in registers only if the loops over it are unrolled.
// Tiles are plain arrays: std::array is not compiled for the target, which fails on Arm.
#define DISCERN_UNROLL _Pragma("GCC unroll 64")

HWY_BEFORE_NAMESPACE();
namespace discern::model::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::ScalableTag<int32_t>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
inline constexpr FloatTag kFloats;
inline constexpr IntTag kInts;
inline constexpr size_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void Store(Floats value, float* to) { hn::StoreU(value, kFloats, to); }
HWY_INLINE Floats Splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE float Total(Floats value) { return hn::GetLane(hn::SumOfLanes(kFloats, value)); }

template <size_t kTerms>
HWY_INLINE Floats Polynomial(Floats x, const std::array<float, kTerms>& highest_first) {
  Floats sum = Splat(highest_first[0]);
  DISCERN_UNROLL for (size_t i = 1; i < kTerms; ++i) {
    sum = hn::MulAdd(sum, x, Splat(highest_first[i]));
  }
  return sum;
}

// x times the normal distribution function, which is a minimax polynomial. Good to 0.0002.
HWY_INLINE Floats Gelu(Floats x) {
  static constexpr float kReach = 3.8F;
  static constexpr std::array kTerms{3.174302440e-08F,  -2.034698497e-06F, 5.622716404e-05F,
                                     -8.909995192e-04F, 9.134479203e-03F,  -6.536055583e-02F,
                                     3.984674400e-01F};
  const Floats floored = hn::Max(x, Splat(-kReach));
  const Floats clamped = hn::Min(floored, Splat(kReach));
  return floored * hn::MulAdd(clamped, Polynomial(clamped * clamped, kTerms), Splat(0.5F));
}

// Two to the power of x <= 0, good to one part in 10,000.
HWY_INLINE Floats Exp2(Floats x) {
  static constexpr std::array kTerms{0.05517187F, 0.24261163F, 0.693261F, 0.99992804F};
  // Adding this leaves the nearest integer in the low bits of the mantissa.
  const Floats rounder = Splat(0x1.8p23F);
  // The floor keeps products of the result clear of denormals, which are very slow on some cores.
  const Floats floored = hn::Max(x, Splat(-60));
  const Floats shifted = floored + rounder;
  const Floats fraction = Polynomial(floored - (shifted - rounder), kTerms);
  return hn::BitCast(kFloats,
                     hn::BitCast(kInts, fraction) + hn::ShiftLeft<23>(hn::BitCast(kInts, shifted)));
}

inline void Normalize(const LayerNorm& norm, size_t count, float* rows) {
  const size_t width = norm.gain.size();
  const float share = 1 / static_cast<float>(width);
  const float* gain = norm.gain.data();
  const float* bias = norm.bias.data();
  for (float* row = rows; row < rows + count * width; row += width) {
    Floats sum = Splat(0);
    for (size_t i = 0; i < width; i += 2 * kLanes) {
      sum = sum + (Load(row + i) + Load(row + i + kLanes));
    }
    const Floats mean = Splat(Total(sum) * share);
    Floats squares = Splat(0);
    for (size_t i = 0; i < width; i += 2 * kLanes) {
      const Floats first = Load(row + i) - mean;
      const Floats second = Load(row + i + kLanes) - mean;
      squares = squares + hn::MulAdd(first, first, second * second);
    }
    const Floats scale = Splat(1 / std::sqrt(Total(squares) * share + norm.epsilon));
    for (size_t i = 0; i < width; i += kLanes) {
      Store(hn::MulAdd((Load(row + i) - mean) * scale, Load(gain + i), Load(bias + i)), row + i);
    }
  }
}

// A Walsh-Hadamard transform over blocks of at least 16 columns, whatever the vectors' width.
inline void Rotate(float* rows, size_t count, size_t width) {
  const Floats scale = Splat(1 / std::numbers::sqrt2_v<float>);
  for (float* row = rows; row < rows + count * width; row += width) {
    for (size_t half = width / 2; half % 16 == 0; half /= 2) {
      for (float* block = row; block < row + width; block += 2 * half) {
        for (size_t i = 0; i < half; i += kLanes) {
          const Floats first = Load(block + i) * scale;
          const Floats second = Load(block + half + i);
          Store(hn::MulAdd(second, scale, first), block + i);
          Store(hn::NegMulAdd(second, scale, first), block + half + i);
        }
      }
    }
  }
}

template <size_t kRows, size_t kVectors>
using FloatTile = Floats[kRows][kVectors];

// A matrix whose element (row, column) is at `row * row_stride + column * column_stride`.
struct Strided {
  const float* data;
  size_t row_stride;
  size_t column_stride;
};

// The first rows of `left` times the first columns of `right`, whose rows are contiguous.
template <size_t kRows, size_t kVectors>
HWY_INLINE void MultiplyFloats(Strided left, const float* right, size_t right_stride, size_t depth,
                               FloatTile<kRows, kVectors>& sums) {
  DISCERN_UNROLL for (size_t r = 0; r < kRows; ++r) {
    DISCERN_UNROLL for (size_t v = 0; v < kVectors; ++v) sums[r][v] = Splat(0);
  }
  size_t k = 0;
  do {
    Floats columns[kVectors];
    DISCERN_UNROLL for (size_t v = 0; v < kVectors; ++v) {
      columns[v] = Load(right + k * right_stride + v * kLanes);
    }
    DISCERN_UNROLL for (size_t r = 0; r < kRows; ++r) {
      const Floats factor = Splat(left.data[r * left.row_stride + k * left.column_stride]);
      DISCERN_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::MulAdd(factor, columns[v], sums[r][v]);
      }
    }
  } while (++k < depth);
}

inline void AddProduct(const float* left, const float* right, size_t depth, size_t width,
                       float* out) {
  constexpr size_t kRows = 4;
  for (size_t row = 0; row < kWidthMultiple; row += kRows) {
    for (size_t i = 0; i < width; i += 2 * kLanes) {
      FloatTile<kRows, 2> tile;
      MultiplyFloats<kRows, 2>({left + row * depth, depth, 1}, right + i, width, depth, tile);
      DISCERN_UNROLL for (size_t r = 0; r < kRows; ++r) {
        float* target = out + (row + r) * width + i;
        Store(Load(target) + tile[r][0], target);
        Store(Load(target + kLanes) + tile[r][1], target + kLanes);
      }
    }
  }
}

// One head's products with the buckets of distance: a row for each query, then one for each key.
inline void ScorePositions(const Attention& attention, size_t head, float* out) {
  constexpr size_t kRows = kLanes == 16 ? 8 : 4;
  const RelativePositions& relative = *attention.relative;
  const uint16_t* level = &relative.buckets[relative.buckets.size() / 2];
  const size_t head_width = attention.width / attention.heads;
  const size_t stride = 3 * attention.width;
  for (const bool of_keys : {false, true}) {
    const float* rows = attention.projections + head * head_width + (of_keys ? attention.width : 0);
    const float* table =
        &(of_keys ? relative.queries : relative.keys)[head * head_width * relative.stride];
    const size_t count = of_keys ? attention.tokens : attention.queries;
    for (size_t row = 0; row < count; row += kRows) {
      // Only the buckets that these rows can meet.
      const size_t last = std::min(row + kRows, count) - 1;
      const size_t low = *(level - (of_keys ? last : attention.tokens - 1 - row));
      const size_t high = level[of_keys ? attention.tokens - 1 - row : last];
      for (size_t bucket = low / kLanes * kLanes; bucket <= high; bucket += 2 * kLanes) {
        FloatTile<kRows, 2> tile;
        MultiplyFloats<kRows, 2>({rows + row * stride, stride, 1}, table + bucket, relative.stride,
                                 head_width, tile);
        DISCERN_UNROLL for (size_t r = 0; r < kRows; ++r) {
          Store(tile[r][0], out + (row + r) * relative.stride + bucket);
          Store(tile[r][1], out + (row + r) * relative.stride + bucket + kLanes);
        }
      }
    }
    out += count * relative.stride;
  }
}

// Adds what `ScorePositions` found to the scores of `count` queries, laid out as in `AttendBlock`.
inline void AddPositions(const Attention& attention, const float* by_query, size_t first,
                         size_t count, size_t block, float* scores) {
  const RelativePositions& relative = *attention.relative;
  const size_t stride = relative.stride;
  for (size_t key = 0; key < attention.tokens; ++key) {
    const uint16_t* buckets = &relative.buckets[relative.buckets.size() / 2 + first - key];
    const float* by_key = by_query + (attention.queries + key) * stride;
    for (size_t i = 0; i < count; ++i) {
      scores[key * block + i] += by_query[(first + i) * stride + buckets[i]] + by_key[buckets[i]];
    }
  }
}

// One head's attention for up to `kVectors * kLanes` queries. Each query has a lane, so that the
// softmax needs no sums across lanes and only the queries need transposing.
template <size_t kVectors>
HWY_NOINLINE void AttendBlock(const Attention& attention, size_t head, size_t first,
                              const float* positions, float* scratch, float* out) {
  constexpr size_t kBlock = kVectors * kLanes;
  constexpr size_t kKeyRows = kLanes == 16 ? 8 : 6;
  constexpr size_t kQueryRows = std::min<size_t>(kLanes == 16 ? 8 : 4, kBlock);
  const size_t width = attention.width;
  const size_t tokens = attention.tokens;
  const size_t stride = 3 * width;
  const size_t head_width = width / attention.heads;
  const size_t count = std::min(kBlock, attention.queries - first);
  const float* queries = attention.projections + head * head_width;
  const float* keys = queries + width;
  const float* values = keys + width;

  float* transposed = scratch;
  for (size_t query = 0; query < kBlock; ++query) {
    const float* source = queries + (first + std::min(query, count - 1)) * stride;
    for (size_t i = 0; i < head_width; i += kHeadMultiple) {
      DISCERN_UNROLL for (size_t j = 0; j < kHeadMultiple; ++j) {
        transposed[(i + j) * kBlock + query] = source[i + j];
      }
    }
  }

  float* scores = scratch + head_width * kBlock;
  for (size_t key = 0; key < tokens; key += kKeyRows) {
    FloatTile<kKeyRows, kVectors> tile;
    MultiplyFloats<kKeyRows, kVectors>({keys + key * stride, stride, 1}, transposed, kBlock,
                                       head_width, tile);
    DISCERN_UNROLL for (size_t r = 0; r < kKeyRows; ++r) {
      DISCERN_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        Store(tile[r][v], scores + (key + r) * kBlock + v * kLanes);
      }
    }
  }

  if (attention.relative != nullptr)
    AddPositions(attention, positions, first, count, kBlock, scores);

  const size_t terms = attention.relative != nullptr ? 3 : 1;
  const Floats scale =
      Splat(std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(terms * head_width)));
  Floats highest[kVectors];
  Floats totals[kVectors];
  DISCERN_UNROLL for (size_t v = 0; v < kVectors; ++v) {
    highest[v] = Load(scores + v * kLanes);
    totals[v] = Splat(0);
  }
  for (size_t key = 1; key < tokens; ++key) {
    DISCERN_UNROLL for (size_t v = 0; v < kVectors; ++v) {
      highest[v] = hn::Max(highest[v], Load(scores + key * kBlock + v * kLanes));
    }
  }
  for (size_t key = 0; key < tokens; ++key) {
    DISCERN_UNROLL for (size_t v = 0; v < kVectors; ++v) {
      float* score = scores + key * kBlock + v * kLanes;
      const Floats weight = Exp2(hn::MulSub(Load(score), scale, highest[v] * scale));
      totals[v] = totals[v] + weight;
      Store(weight, score);
    }
  }
  std::array<float, kBlock> shares;
  DISCERN_UNROLL for (size_t v = 0; v < kVectors; ++v) {
    Store(Splat(1) / totals[v], &shares[v * kLanes]);
  }

  for (size_t query = 0; query < count; query += kQueryRows) {
    for (size_t i = 0; i < head_width; i += 2 * kLanes) {
      FloatTile<kQueryRows, 2> tile;
      MultiplyFloats<kQueryRows, 2>({scores + query, 1, kBlock}, values + i, stride, tokens, tile);
      DISCERN_UNROLL for (size_t r = 0; r < kQueryRows; ++r) {
        float* target = out + (first + query + r) * width + head * head_width + i;
        Store(tile[r][0] * Splat(shares[query + r]), target);
        Store(tile[r][1] * Splat(shares[query + r]), target + kLanes);
      }
    }
  }
}

inline void Attend(const Attention& attention, AlignedVector<float>& scratch, float* out) {
  const size_t head_width = attention.width / attention.heads;
  const size_t block_size = (head_width + attention.tokens + kSpareRows) * 2 * kLanes;
  const size_t stride = attention.relative != nullptr ? attention.relative->stride : 0;
  Grow(scratch, block_size + (attention.queries + attention.tokens + kSpareRows) * stride);
  float* positions = scratch.data() + block_size;
  for (size_t head = 0; head < attention.heads; ++head) {
    if (attention.relative != nullptr) ScorePositions(attention, head, positions);
    for (size_t first = 0; first < attention.queries; first += 2 * kLanes) {
      const auto block = attention.queries - first > kLanes ? AttendBlock<2> : AttendBlock<1>;
      block(attention, head, first, positions, scratch.data(), out);
    }
  }
}

}  // namespace discern::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
