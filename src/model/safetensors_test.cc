#include "model/safetensors.h"

#include <gmock/gmock.h>

#include <random>

#include "model/test_support.h"

namespace discern::model {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string Sample() {
  return SafetensorsBytes(
      R"({"__metadata__": {"format": "pt"},
          "single": {"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8]},
          "half": {"dtype": "F16", "shape": [3], "data_offsets": [8, 14]},
          "infinite": {"dtype": "F16", "shape": [1], "data_offsets": [14, 16]},
          "brain": {"dtype": "BF16", "shape": [1], "data_offsets": [16, 18]},
          "count": {"dtype": "I16", "shape": [1], "data_offsets": [18, 20]}})",
      BytesOf<float>({1.5F, -2}) + BytesOf<uint16_t>({0x3C00, 0xC100, 1, 0x7C00, 0xBFC0, 9}));
}

TEST(SafetensorsTest, ReadsEachKindOfFloat) {
  const std::string bytes = Sample();
  const Safetensors file = Safetensors::FromBytes(bytes, "sample").value();
  EXPECT_THAT(file.Floats("single", {1, 0}).value(), ElementsAre(1.5F, -2));
  EXPECT_THAT(file.Floats("half", {3}).value(), ElementsAre(1, -2.5F, 0x1p-24F));
  EXPECT_THAT(file.Floats("brain", {1}).value(), ElementsAre(-1.5F));
}

TEST(SafetensorsTest, NamesTheTensorAtFault) {
  const std::string bytes = Sample();
  const Safetensors file = Safetensors::FromBytes(bytes, "sample").value();
  EXPECT_EQ(file.Floats("absent", {1}).error().message,
            "the model file sample is damaged (absent is missing); `discern models pull` fetches "
            "it again");
  EXPECT_THAT(file.Floats("single", {2}).error().message, HasSubstr("wrong type or shape"));
  EXPECT_THAT(file.Floats("count", {1}).error().message, HasSubstr("wrong type or shape"));
  EXPECT_THAT(file.Floats("infinite", {1}).error().message, HasSubstr("not a number"));
}

TEST(SafetensorsTest, RefusesAFileCutAnywhere) {
  const std::string bytes = Sample();
  for (size_t size = 0; size < bytes.size(); ++size) {
    const auto file = Safetensors::FromBytes(std::string_view(bytes).substr(0, size), "sample");
    ASSERT_FALSE(file) << size;
    EXPECT_EQ(file.error().code, ErrorCode::kCorrupt);
  }
}

TEST(SafetensorsTest, RefusesAShapeThatOverflows) {
  const std::string header =
      R"({"a": {"dtype": "F32", "shape": [4611686018427387904, 4], "data_offsets": [0, 0]}})";
  EXPECT_FALSE(Safetensors::FromBytes(SafetensorsBytes(header, ""), "sample"));
}

TEST(SafetensorsTest, ADamagedHeaderNeverPointsOutsideTheFile) {
  std::mt19937 random(3);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = Sample();
    bytes[random() % bytes.size()] = static_cast<char>('0' + random() % 10);
    const auto file = Safetensors::FromBytes(bytes, "sample");
    if (const Tensor* tensor = file ? file->Find("half") : nullptr) {
      ASSERT_LE(tensor->bytes.data() + tensor->bytes.size(), bytes.data() + bytes.size());
    }
  }
}

}  // namespace
}  // namespace discern::model
