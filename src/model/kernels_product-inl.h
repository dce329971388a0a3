// Integer matrix products. Included once per instruction set by kernels.cc.
#if defined(DISCERN_MODEL_KERNELS_PRODUCT) == defined(HWY_TARGET_TOGGLE)
#ifdef DISCERN_MODEL_KERNELS_PRODUCT
#undef DISCERN_MODEL_KERNELS_PRODUCT
#else
#define DISCERN_MODEL_KERNELS_PRODUCT
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "model/kernels.h"
#include "model/kernels_float-inl.h"

HWY_BEFORE_NAMESPACE();
namespace discern::model::HWY_NAMESPACE {

// A tile of sums fills the vector registers that its operands leave free.
inline constexpr size_t kTileRows = 6;
inline constexpr size_t kTileVectors = kLanes == 16 ? 4 : 2;
inline constexpr size_t kPanelWidth = kTileVectors * kLanes;

// The integers that one row is rounded to.
struct Range {
  float low;
  float high;
};

// Each number format gives its ranges and `Dot`, which adds to every 32-bit lane the products of
// the integers packed in that lane.
struct Shorts {
  using Activation = int16_t;
  using Weight = int16_t;

  // As wide as it can be with no sum overflowing.
  static Range WeightRange(size_t inputs) {
    const float limit = std::floor(std::sqrt(2.1e9F / static_cast<float>(inputs)));
    return {.low = -limit, .high = limit};
  }
  static Range ActivationRange(size_t inputs) { return WeightRange(inputs); }

  static HWY_INLINE Ints Dot(Ints sum, Ints activations, Ints weights) {
#if HWY_TARGET == HWY_SCALAR
    const auto low = [](Ints pair) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pair)); };
    return sum + low(activations) * low(weights) +
           hn::ShiftRight<16>(activations) * hn::ShiftRight<16>(weights);
#else
    const hn::Repartition<int16_t, IntTag> shorts;
    Ints rest = hn::Zero(kInts);
    const Ints first = hn::ReorderWidenMulAccumulate(kInts, hn::BitCast(shorts, activations),
                                                     hn::BitCast(shorts, weights), rest, rest);
    sum = sum + hn::RearrangeToOddPlusEven(first, rest);
#if HWY_ARCH_X86
    // Or g++ puts all of a tile's products before its sums, and runs out of registers.
    asm volatile("" : "+v"(sum.raw));
#endif
    return sum;
#endif
  }
};

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
// Highway 1.0 has no VNNI operations. As assembly they need no target of their own, and g++ 12
// does not surround them with register moves as it does their intrinsics.
#undef DISCERN_VNNI
#if HWY_TARGET == HWY_AVX3
#define DISCERN_VNNI(instruction, sum, a, b) \
  asm(instruction " %2, %1, %0" : "+v"((sum).raw) : "v"((a).raw), "v"((b).raw))
#else
#define DISCERN_VNNI(instruction, sum, a, b) \
  asm("%{vex%} " instruction " %2, %1, %0" : "+x"((sum).raw) : "x"((a).raw), "x"((b).raw))
#endif

struct VnniShorts : Shorts {
  static HWY_INLINE Ints Dot(Ints sum, Ints activations, Ints weights) {
    DISCERN_VNNI("vpdpwssd", sum, activations, weights);
    return sum;
  }
};

struct VnniBytes {
  using Activation = uint8_t;
  using Weight = int8_t;

  static Range WeightRange(size_t /*inputs*/) { return {.low = -127, .high = 127}; }
  static Range ActivationRange(size_t /*inputs*/) { return {.low = 0, .high = 255}; }

  static HWY_INLINE Ints Dot(Ints sum, Ints activations, Ints weights) {
    DISCERN_VNNI("vpdpbusd", sum, activations, weights);
    return sum;
  }
};
#endif

template <typename Format>
size_t WordsPerRow(size_t inputs) {
  return inputs * sizeof(typename Format::Weight) / sizeof(int32_t);
}

HWY_INLINE Range Extent(const float* values, size_t count) {
  Floats low[2]{Splat(values[0]), Splat(values[0])};
  Floats high[2]{low[0], low[1]};
  for (size_t i = 0; i < count; i += 2 * kLanes) {
    DISCERN_UNROLL for (size_t v = 0; v < 2; ++v) {
      const Floats value = Load(values + i + v * kLanes);
      low[v] = hn::Min(low[v], value);
      high[v] = hn::Max(high[v], value);
    }
  }
  return {.low = hn::GetLane(hn::MinOfLanes(kFloats, hn::Min(low[0], low[1]))),
          .high = hn::GetLane(hn::MaxOfLanes(kFloats, hn::Max(high[0], high[1])))};
}

template <typename Integer>
HWY_INLINE void StoreNarrowed(Ints integers, int32_t* words, size_t index) {
  const hn::Rebind<Integer, IntTag> narrow;
  hn::StoreU(hn::DemoteTo(narrow, integers), narrow, reinterpret_cast<Integer*>(words) + index);
}

template <typename Format>
void Pack(const float* rows, PackedMatrix& matrix) {
  const size_t inputs = matrix.inputs;
  const size_t depth = WordsPerRow<Format>(inputs);
  const float limit = Format::WeightRange(inputs).high;
  matrix.words.reserve(depth * matrix.outputs);
  std::vector<int32_t> panel(depth * kPanelWidth);
  for (size_t first = 0; first < kWidthMultiple; first += kPanelWidth) {
    for (size_t column = 0; column < kPanelWidth; ++column) {
      const float* weights = rows + (first + column) * inputs;
      const Range extent = Extent(weights, inputs);
      const float scale = std::max({-extent.low, extent.high, 1e-20F}) / limit;
      const Floats inverse_scale = Splat(1 / scale);
      Ints sum = hn::Zero(kInts);
      for (size_t i = 0; i < inputs; i += kLanes) {
        const Ints integers = hn::NearestInt(Load(weights + i) * inverse_scale);
        sum = sum + integers;
        StoreNarrowed<typename Format::Weight>(integers, &panel[column * depth], i);
      }
      matrix.scales.push_back(scale);
      matrix.sums.push_back(scale * static_cast<float>(hn::GetLane(hn::SumOfLanes(kInts, sum))));
    }
    const size_t packed = matrix.words.size();
    matrix.words.resize(packed + panel.size());
    int32_t* target = &matrix.words[packed];
    for (size_t word = 0; word < depth; ++word) {
      for (size_t column = 0; column < kPanelWidth; ++column) {
        std::memcpy(target++, &panel[column * depth + word], sizeof(int32_t));
      }
    }
  }
}

template <typename Format>
void Round(const float* rows, size_t count, size_t inputs, RoundedRows& rounded) {
  const size_t depth = WordsPerRow<Format>(inputs);
  rounded.count = count;
  Grow(rounded.words, (count + kSpareRows) * depth);
  Grow(rounded.steps, count + kSpareRows);
  Grow(rounded.offsets, count + kSpareRows);
  const Range range = Format::ActivationRange(inputs);

  for (size_t row = 0; row < count; ++row) {
    const float* values = rows + row * inputs;
    const Range extent = Extent(values, inputs);
    const float step = std::max(extent.high - extent.low, 1e-6F) / (range.high - range.low);
    const float offset = extent.low - step * range.low;
    rounded.steps[row] = step;
    rounded.offsets[row] = offset;
    const Floats inverse_step = Splat(1 / step);
    const Floats shift = Splat(offset);
    int32_t* words = &rounded.words[row * depth];
    for (size_t i = 0; i < inputs; i += kLanes) {
      const Floats scaled = (Load(values + i) - shift) * inverse_step;
      StoreNarrowed<typename Format::Activation>(hn::NearestInt(scaled), words, i);
    }
  }
}

template <typename Format, Finish kFinish>
HWY_INLINE void MultiplyTile(const RoundedRows& rows, const PackedMatrix& matrix, size_t row,
                             size_t column, const int32_t* upcoming, float* out) {
  const size_t depth = WordsPerRow<Format>(matrix.inputs);
  const int32_t* activations = &rows.words[row * depth];
  const int32_t* panel = &matrix.words[column * depth];
  Ints sums[kTileRows][kTileVectors];
  DISCERN_UNROLL for (size_t r = 0; r < kTileRows; ++r) {
    DISCERN_UNROLL for (size_t v = 0; v < kTileVectors; ++v) sums[r][v] = hn::Zero(kInts);
  }
  size_t word = 0;
  do {
    hwy::Prefetch(upcoming + word * kPanelWidth / 4);
    Ints weights[kTileVectors];
    DISCERN_UNROLL for (size_t v = 0; v < kTileVectors; ++v) {
      weights[v] = hn::Load(kInts, panel + word * kPanelWidth + v * kLanes);
    }
    DISCERN_UNROLL for (size_t r = 0; r < kTileRows; ++r) {
      const Ints activation = hn::Set(kInts, activations[r * depth + word]);
      DISCERN_UNROLL for (size_t v = 0; v < kTileVectors; ++v) {
        sums[r][v] = Format::Dot(sums[r][v], activation, weights[v]);
      }
    }
  } while (++word < depth);

  const float* scales = &matrix.scales[column];
  const float* weight_sums = &matrix.sums[column];
  const float* bias = &matrix.bias[column];
  const float* steps = &rows.steps[row];
  const float* offsets = &rows.offsets[row];
  const size_t stride = matrix.outputs;
  DISCERN_UNROLL for (size_t r = 0; r < kTileRows; ++r) {
    DISCERN_UNROLL for (size_t v = 0; v < kTileVectors; ++v) {
      const size_t lane = v * kLanes;
      float* target = out + (row + r) * stride + column + lane;
      Floats value =
          hn::MulAdd(hn::ConvertTo(kFloats, sums[r][v]) * Load(scales + lane), Splat(steps[r]),
                     hn::MulAdd(Splat(offsets[r]), Load(weight_sums + lane), Load(bias + lane)));
      if constexpr (kFinish == Finish::kAdd) value = value + Load(target);
      Store(value, target);
    }
  }
  if constexpr (kFinish == Finish::kGelu) {
    for (size_t r = 0; r < kTileRows; ++r) {
      float* target = out + (row + r) * stride + column;
      DISCERN_UNROLL for (size_t lane = 0; lane < kPanelWidth; lane += kLanes) {
        Store(Gelu(Load(target + lane)), target + lane);
      }
    }
  }
}

template <typename Format, Finish kFinish>
HWY_NOINLINE void MultiplyPanels(const RoundedRows& rows, const PackedMatrix& matrix, float* out) {
  const size_t panel_words = WordsPerRow<Format>(matrix.inputs) * kPanelWidth;
  for (size_t column = 0; column < matrix.outputs; column += kPanelWidth) {
    // Weights do not fit the core's own caches, so each tile fetches a quarter of the next panel.
    const size_t next = (column + kPanelWidth) % matrix.outputs / kPanelWidth;
    for (size_t row = 0; row < rows.count; row += kTileRows) {
      const size_t quarter = std::min<size_t>(row / kTileRows, 3);
      const int32_t* upcoming = &matrix.words[next * panel_words + quarter * panel_words / 4];
      MultiplyTile<Format, kFinish>(rows, matrix, row, column, upcoming, out);
    }
  }
}

template <typename Format>
void Multiply(const RoundedRows& rows, const PackedMatrix& matrix, Finish finish, float* out) {
  switch (finish) {
    case Finish::kStore:
      MultiplyPanels<Format, Finish::kStore>(rows, matrix, out);
      break;
    case Finish::kGelu:
      MultiplyPanels<Format, Finish::kGelu>(rows, matrix, out);
      break;
    case Finish::kAdd:
      MultiplyPanels<Format, Finish::kAdd>(rows, matrix, out);
      break;
  }
}

template <typename Format>
constexpr Kernels MakeKernels(std::string_view name) {
  return {.name = name,
          .pack = Pack<Format>,
          .add_product = AddProduct,
          .rotate = Rotate,
          .round = Round<Format>,
          .multiply = Multiply<Format>,
          .normalize = Normalize,
          .attend = Attend};
}

}  // namespace discern::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
