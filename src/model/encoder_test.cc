// The real models against the reference implementation's outputs.
#include "model/encoder.h"

#include <gmock/gmock.h>

#include <cmath>

#include "model/cross_encoder.h"
#include "model/kernels.h"
#include "model/test_support.h"

namespace discern::model {
namespace {

constexpr std::string_view kLarge = "ms-marco-MiniLM-L6-v2";
constexpr std::string_view kSmall = "ms-marco-TinyBERT-L2-v2";

std::string_view Query() { return Golden().at("query").as_string(); }

std::vector<std::string_view> Passages() {
  std::vector<std::string_view> passages;
  for (const Json& text : Golden().at("passages").as_array()) passages.push_back(text.as_string());
  return passages;
}

auto Near(const Json& expected, float tolerance) {
  std::vector<float> values;
  for (const Json& value : expected.as_array()) values.push_back(value.to_number<float>());
  return testing::Pointwise(testing::FloatNear(tolerance), values);
}

void ExpectGoldenLogits(std::string_view name, const EncoderOptions& options) {
  const CrossEncoder model = CrossEncoder::Load(RealModel(name), options).value();
  const std::string_view arithmetic = model.encoder().arithmetic();
  EXPECT_THAT(model.Score(Query(), Passages(), {}).value(),
              Near(Golden().at("logits").at(name), arithmetic.ends_with("int8") ? 0.2F : 0.02F))
      << arithmetic;
}

TEST(CrossEncoderTest, MatchesTheReferenceAtEachPrecision) {
  ExpectGoldenLogits(kLarge, {.precision = Precision::kFast});
  ExpectGoldenLogits(kLarge, {.precision = Precision::kAccurate});
}

TEST(CrossEncoderTest, MatchesTheReferenceOnEachInstructionSet) {
  for (const Kernels* kernels : AvailableKernels(Precision::kFast)) {
    ExpectGoldenLogits(kSmall, {.kernels = kernels});
  }
}

TEST(CrossEncoderTest, DebertaMatchesTheReferenceOnEachInstructionSet) {
  for (const Kernels* kernels : AvailableKernels(Precision::kFast)) {
    const CrossEncoder model =
        CrossEncoder::Load("testdata/tiny-deberta", {.kernels = kernels}).value();
    EXPECT_THAT(model.Score(Query(), Passages(), {}).value(),
                Near(Golden().at("tiny_deberta").at("logits"),
                     kernels->name.ends_with("int8") ? 0.2F : 0.01F))
        << kernels->name;
  }
}

TEST(CrossEncoderTest, TheGeneralModelMatchesTheReference) {
  if (!std::filesystem::exists(RealModel("general") / "model.safetensors")) {
    GTEST_SKIP() << "needs `discern models pull general`";
  }
  for (const auto& [precision, tolerance] :
       {std::pair(Precision::kAccurate, 0.05F), {Precision::kFast, 0.5F}}) {
    const CrossEncoder model =
        CrossEncoder::Load(RealModel("general"), {.precision = precision}).value();
    EXPECT_THAT(model.Score(Query(), Passages(), {}).value(),
                Near(Golden().at("general").at("logits"), tolerance));
    ExpectGoldenTokens(model.encoder().tokenizer(), Golden().at("general").at("tokens"));
  }
}

TEST(CrossEncoderTest, AScoreDoesNotDependOnItsCompany) {
  const CrossEncoder model = CrossEncoder::Load(RealModel(kSmall), {.threads = 3}).value();
  std::vector<std::string_view> passages;
  for (size_t length = 0; length < 500; length += 7) {
    passages.push_back(Passages().back().substr(length % 11, length));
  }
  const std::vector<float> together = model.Score(Query(), passages, {}).value();
  for (size_t i = 0; i < passages.size(); ++i) {
    EXPECT_EQ(model.Score(Query(), std::span(&passages[i], 1), {}).value().front(), together[i]);
  }
  EXPECT_THAT(model.Score(Query(), {}, {}).value(), testing::IsEmpty());
}

TEST(CrossEncoderTest, StopsAtTheDeadline) {
  const CrossEncoder model = CrossEncoder::Load(RealModel(kSmall)).value();
  EXPECT_EQ(model.Score(Query(), Passages(), Deadline::After(Milliseconds(0))).error().code,
            ErrorCode::kTimeout);
}

TEST(EncoderTest, ResumingGivesTheSameAsOneRun) {
  const CrossEncoder model = CrossEncoder::Load(RealModel(kSmall)).value();
  const Encoder& encoder = model.encoder();
  const std::vector<Sequence> pairs = model.Pairs(Query(), Passages());
  const auto whole = encoder.Run(pairs, {}, {}).value();
  const auto halfway = encoder.Run(pairs, {.layers = 1}, {}).value();
  const auto resumed = encoder.Resume(halfway, {}, {}).value();
  const auto first_rows = encoder.Resume(halfway, {.pooling = Pooling::kFirst}, {}).value();
  for (size_t i = 0; i < pairs.size(); ++i) {
    EXPECT_EQ(whole[i].values.size(), pairs[i].ids.size() * encoder.width());
    EXPECT_EQ(resumed[i].values, whole[i].values);
    EXPECT_THAT(first_rows[i].values,
                testing::ElementsAreArray(whole[i].values.data(), encoder.width()));
  }
}

TEST(EncoderTest, RefusesSequencesThatItCannotRun) {
  const Encoder encoder = Encoder::Load(RealModel(kSmall)).value();
  for (const std::vector<TokenId>& ids : {{}, {-1}, {30522}, std::vector<TokenId>(513, 1)}) {
    const Sequence sequence{.ids = ids};
    EXPECT_EQ(encoder.Run(std::span(&sequence, 1), {}, {}).error().code, ErrorCode::kInvalid);
  }
}

std::vector<float> MeanOfQuery(const Safetensors* adapter) {
  const Encoder encoder = Encoder::Load(RealModel("all-MiniLM-L6-v2"),
                                        {.precision = Precision::kAccurate, .adapter = adapter})
                              .value();
  const Sequence query = encoder.tokenizer().Single(encoder.tokenizer().Encode(Query()));
  auto mean = encoder.Run(std::span(&query, 1), {.pooling = Pooling::kMean}, {}).value()[0].values;
  mean.resize(32);
  return mean;
}

TEST(EncoderTest, MeanPoolingMatchesTheReference) {
  EXPECT_THAT(MeanOfQuery(nullptr), Near(Golden().at("mean"), 0.005F));
}

TEST(EncoderTest, AnAdapterMatchesTheReference) {
  std::vector<float> wave(1536 * 2);
  for (size_t i = 0; i < wave.size(); ++i) wave[i] = static_cast<float>(0.1 * std::sin(i));
  const std::string bytes = SafetensorsBytes(R"({
      "encoder.layer.4.intermediate.dense.lora_a":
          {"dtype": "F32", "shape": [2, 384], "data_offsets": [0, 3072]},
      "encoder.layer.4.intermediate.dense.lora_b":
          {"dtype": "F32", "shape": [1536, 2], "data_offsets": [0, 12288]},
      "encoder.layer.5.output.LayerNorm.bias":
          {"dtype": "F32", "shape": [384], "data_offsets": [0, 1536]}})",
                                             BytesOf(wave));
  const Safetensors adapter = Safetensors::FromBytes(bytes, "adapter").value();
  EXPECT_THAT(MeanOfQuery(&adapter), Near(Golden().at("adapted_mean"), 0.005F));
}

}  // namespace
}  // namespace discern::model
