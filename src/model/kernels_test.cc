// Every set of kernels that this processor can run, against plain loops.
#include "model/kernels.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace discern::model {
namespace {

using Values = std::vector<float>;

class KernelsTest : public testing::TestWithParam<const Kernels*> {
 protected:
  Values Random(size_t count, float spread) {
    std::uniform_real_distribution<float> uniform(-spread, spread);
    Values values(count);
    for (float& value : values) value = uniform(random_);
    return values;
  }

  Values Multiply(const Values& rows, const Values& weights, const Values& bias, Finish finish,
                  Values out) {
    const size_t inputs = weights.size() / bias.size();
    PackedMatrix matrix{.inputs = inputs, .outputs = bias.size(), .bias = bias};
    for (size_t first = 0; first < bias.size(); first += kWidthMultiple) {
      kernels_.pack(&weights[first * inputs], matrix);
    }
    RoundedRows rounded;
    kernels_.round(rows.data(), rows.size() / inputs, inputs, rounded);
    const size_t size = out.size();
    out.resize(size + kSpareRows * bias.size());
    kernels_.multiply(rounded, matrix, finish, out.data());
    out.resize(size);
    return out;
  }

  const Kernels& kernels_ = *GetParam();
  std::mt19937 random_{7};
};

auto Near(const Values& expected, float tolerance) {
  return testing::Pointwise(testing::FloatNear(tolerance), expected);
}

TEST_P(KernelsTest, Multiplies) {
  constexpr size_t kInputs = 192;
  constexpr size_t kOutputs = 128;
  for (const auto& [count, finish] :
       {std::pair(1U, Finish::kStore), {6, Finish::kAdd}, {7, Finish::kGelu}, {29, Finish::kAdd}}) {
    const Values rows = Random(count * kInputs, 2);
    const Values weights = Random(kOutputs * kInputs, 0.2F);
    const Values bias = Random(kOutputs, 1);
    const Values before = Random(count * kOutputs, 1);
    Values expected;
    for (size_t row = 0; row < count; ++row) {
      for (size_t output = 0; output < kOutputs; ++output) {
        float sum = bias[output] + (finish == Finish::kAdd ? before[expected.size()] : 0);
        for (size_t i = 0; i < kInputs; ++i) {
          sum += rows[row * kInputs + i] * weights[output * kInputs + i];
        }
        if (finish == Finish::kGelu) sum *= (1 + std::erf(sum / std::numbers::sqrt2_v<float>)) / 2;
        expected.push_back(sum);
      }
    }
    const float tolerance = kernels_.name.ends_with("int8") ? 0.05F : 0.003F;
    EXPECT_THAT(Multiply(rows, weights, bias, finish, before), Near(expected, tolerance));
  }
}

TEST_P(KernelsTest, SumsDoNotOverflowAtTheExtremes) {
  constexpr size_t kInputs = 4096;
  Values rows(2 * kInputs, 1);
  rows[0] = -1;  // The second row is constant, so it has no range to spread over.
  const Values out = Multiply(rows, Values(kWidthMultiple * kInputs, 1), Values(kWidthMultiple),
                              Finish::kStore, Values(2 * kWidthMultiple));
  EXPECT_NEAR(out.front(), kInputs - 2, 0.1);
  EXPECT_NEAR(out.back(), kInputs, 0.1);
}

Values PlainAttention(const Attention& attention) {
  const size_t width = attention.width;
  const size_t head_width = width / attention.heads;
  const auto at = [&](size_t token, size_t part, size_t i) {
    return attention.projections[(token * 3 + part) * width + i];
  };
  Values out(attention.queries * width);
  for (size_t query = 0; query < attention.queries; ++query) {
    for (size_t head = 0; head < width; head += head_width) {
      std::vector<double> weights;
      double total = 0;
      for (size_t key = 0; key < attention.tokens; ++key) {
        double score = 0;
        for (size_t i = head; i < head + head_width; ++i) score += at(query, 0, i) * at(key, 1, i);
        total += weights.emplace_back(std::exp(score / std::sqrt(head_width)));
      }
      for (size_t key = 0; key < attention.tokens; ++key) {
        for (size_t i = head; i < head + head_width; ++i) {
          out[query * width + i] += static_cast<float>(weights[key] / total * at(key, 2, i));
        }
      }
    }
  }
  return out;
}

TEST_P(KernelsTest, Attends) {
  constexpr size_t kWidth = 64;
  for (const size_t tokens : {1, 2, 15, 16, 17, 33, 50}) {
    // Large values make the softmax sharp, with scores far below the highest.
    const Values projections = Random((tokens + kSpareRows) * 3 * kWidth, tokens % 2 == 0 ? 1 : 8);
    const Attention attention{.projections = projections.data(),
                              .tokens = tokens,
                              .queries = tokens == 15 ? 1 : tokens,
                              .width = kWidth,
                              .heads = 1 + random_() % 2};
    AlignedVector<float> scratch;
    Values out((attention.queries + kSpareRows) * kWidth);
    kernels_.attend(attention, scratch, out.data());
    out.resize(attention.queries * kWidth);
    EXPECT_THAT(out, Near(PlainAttention(attention), 0.002F)) << tokens << " tokens";
  }
}

TEST_P(KernelsTest, RotatingKeepsProductsAndSpreadsOutliers) {
  constexpr size_t kWidth = 3072;
  Values rows = Random(2 * kWidth, 1);
  rows[5] = 80;
  const auto product = [&] {
    return std::inner_product(&rows[0], &rows[kWidth], &rows[kWidth], 0.0);
  };
  const double before = product();
  kernels_.rotate(rows.data(), 2, kWidth);
  EXPECT_NEAR(product(), before, 1e-3);
  EXPECT_LT(std::ranges::max(rows), 13);
}

TEST_P(KernelsTest, Normalizes) {
  constexpr size_t kWidth = 128;
  const LayerNorm norm{.gain = Random(kWidth, 2), .bias = Random(kWidth, 1), .epsilon = 1e-12F};
  Values row = Random(kWidth, 5);
  float mean = 0;
  float variance = 0;
  for (float& value : row) mean += (value += 40) / kWidth;
  for (const float value : row) variance += (value - mean) * (value - mean) / kWidth;
  Values expected;
  for (size_t i = 0; i < kWidth; ++i) {
    expected.push_back((row[i] - mean) / std::sqrt(variance) * norm.gain[i] + norm.bias[i]);
  }
  kernels_.normalize(norm, 1, row.data());
  EXPECT_THAT(row, Near(expected, 1e-4F));
}

INSTANTIATE_TEST_SUITE_P(Available, KernelsTest,
                         testing::ValuesIn(AvailableKernels(Precision::kFast)),
                         [](const testing::TestParamInfo<const Kernels*>& info) {
                           std::string name(info.param->name);
                           std::erase_if(name, [](char c) { return c == ' ' || c == '-'; });
                           return name;
                         });

}  // namespace
}  // namespace discern::model
