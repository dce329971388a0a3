#include "model/safetensors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <optional>

#include "base/json.h"
#include "base/utf8.h"
#include "model/damage.h"
#include "model/mapped_file.h"

namespace discern::model {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors are little-endian");

constexpr size_t kMaxHeaderBytes = 16 * kMiB;

template <typename T>
T ReadAt(std::string_view bytes, size_t index) {
  T value;
  std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
  return value;
}

float FromHalf(uint16_t half) {
  // Scaling moves the exponent, and also gets denormals right.
  const float magnitude = std::bit_cast<float>(uint32_t{half & 0x7FFFU} << 13U) * 0x1p112F;
  const uint32_t not_finite = (half & 0x7C00U) == 0x7C00U ? 0x7F800000U : 0;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(magnitude) | not_finite |
                              uint32_t{half & 0x8000U} << 16U);
}

Tensor::Type TypeNamed(std::string_view dtype) {
  if (dtype == "F32") return Tensor::Type::kFloat32;
  if (dtype == "F16") return Tensor::Type::kFloat16;
  return dtype == "BF16" ? Tensor::Type::kBfloat16 : Tensor::Type::kOther;
}

size_t ElementBytes(std::string_view dtype) {
  if (dtype.ends_with("64")) return 8;
  if (dtype.ends_with("32")) return 4;
  return dtype.ends_with("16") ? 2 : 1;
}

std::optional<std::vector<size_t>> Sizes(const JsonArray& numbers) {
  std::vector<size_t> sizes;
  for (const Json& number : numbers) {
    if (!number.is_int64() || number.get_int64() < 0) return std::nullopt;
    sizes.push_back(static_cast<size_t>(number.get_int64()));
  }
  return sizes;
}

std::optional<Tensor> ParseTensor(const JsonObject& entry, std::string_view data) {
  const std::string_view dtype = GetString(entry, "dtype").value_or("");
  const auto shape = Sizes(GetArray(entry, "shape"));
  const auto offsets = Sizes(GetArray(entry, "data_offsets"));
  if (!shape || !offsets || offsets->size() != 2) return std::nullopt;
  const size_t begin = offsets->front();
  const size_t end = offsets->back();
  size_t bytes = ElementBytes(dtype);
  for (const size_t size : *shape) {
    if (__builtin_mul_overflow(bytes, size, &bytes)) return std::nullopt;
  }
  if (begin > end || end > data.size() || end - begin != bytes) return std::nullopt;
  return Tensor{.type = TypeNamed(dtype),
                .dtype = std::string(dtype),
                .shape = *shape,
                .bytes = data.substr(begin, bytes)};
}

}  // namespace

void Tensor::Read(size_t first, std::span<float> out) const {
  if (type == Type::kFloat32) {
    std::copy_n(bytes.data() + first * sizeof(float), out.size_bytes(),
                reinterpret_cast<char*>(out.data()));
    return;
  }
  for (size_t i = 0; i < out.size(); ++i) {
    const auto bits = ReadAt<uint16_t>(bytes, first + i);
    out[i] = type == Type::kFloat16 ? FromHalf(bits) : std::bit_cast<float>(uint32_t{bits} << 16U);
  }
}

std::vector<float> Tensor::ToFloats() const {
  std::vector<float> values(bytes.size() / ElementBytes(dtype));
  Read(0, values);
  return values;
}

struct Safetensors::Contents {
  std::string name;
  MappedFile file;
  std::map<std::string, Tensor, std::less<>> tensors;
};

Result<Safetensors> Safetensors::Open(const Path& path) {
  DISCERN_ASSIGN(const MappedFile file, MappedFile::Open(path));
  DISCERN_ASSIGN(Safetensors opened, FromBytes(file.bytes(), path.string()));
  opened.contents_->file = file;
  return opened;
}

Result<Safetensors> Safetensors::FromBytes(std::string_view bytes, std::string name) {
  Safetensors parsed;
  parsed.contents_ = std::make_shared<Contents>(Contents{.name = std::move(name)});
  if (bytes.size() < sizeof(uint64_t)) return parsed.Damaged("it has no header");
  const auto header_bytes = ReadAt<uint64_t>(bytes, 0);
  bytes.remove_prefix(sizeof(uint64_t));
  if (header_bytes > std::min(bytes.size(), kMaxHeaderBytes)) {
    return parsed.Damaged("its header's length is impossible");
  }
  const auto header = ParseJsonObject(bytes.substr(0, header_bytes));
  if (!header) return parsed.Damaged("its header is not a JSON object");
  for (const auto& entry : *header) {
    const std::string_view key = entry.key();
    if (key == "__metadata__") continue;
    auto tensor = ParseTensor(GetObject(*header, key), bytes.substr(header_bytes));
    if (!tensor) return parsed.Damaged(fmt::format("{} is cut off or malformed", OneLine(key)));
    parsed.contents_->tensors.emplace(key, *std::move(tensor));
  }
  return parsed;
}

const Tensor* Safetensors::Find(std::string_view name) const {
  const auto found = contents_->tensors.find(name);
  return found == contents_->tensors.end() ? nullptr : &found->second;
}

Result<const Tensor*> Safetensors::Get(std::string_view name,
                                       std::initializer_list<size_t> shape) const {
  const Tensor* tensor = Find(name);
  if (tensor == nullptr) return Damaged(fmt::format("{} is missing", name));
  const auto fits = [](size_t wanted, size_t size) { return wanted == 0 || wanted == size; };
  if (tensor->type == Tensor::Type::kOther || !std::ranges::equal(shape, tensor->shape, fits)) {
    return Damaged(fmt::format("{} has the wrong type or shape", name));
  }
  return tensor;
}

Result<std::vector<float>> Safetensors::Floats(std::string_view name,
                                               std::initializer_list<size_t> shape) const {
  DISCERN_ASSIGN(const Tensor* tensor, Get(name, shape));
  std::vector<float> values = tensor->ToFloats();
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    return Damaged(fmt::format("{} holds a value that is not a number", name));
  }
  return values;
}

void Safetensors::ReadScattered(const Tensor& tensor, size_t first, std::span<float> out) const {
  const size_t size = ElementBytes(tensor.dtype);
  std::string row(out.size() * size, '\0');
  if (contents_->file.Copy(tensor.bytes.substr(first * size, row.size()), row.data())) {
    Tensor{.type = tensor.type, .bytes = row}.Read(0, out);
  } else {
    tensor.Read(first, out);
  }
}

void Safetensors::Release(const Tensor& tensor) const { contents_->file.Release(tensor.bytes); }

std::unexpected<Error> Safetensors::Damaged(std::string_view fault) const {
  return DamagedFile(contents_->name, fault);
}

}  // namespace discern::model
