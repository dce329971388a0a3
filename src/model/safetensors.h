// Reads the safetensors format in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace discern::model {

// A view into a `Safetensors`, valid while that or a copy of it lives.
struct Tensor {
  enum class Type : uint8_t { kFloat32, kFloat16, kBfloat16, kOther };

  Type type = Type::kOther;
  std::string dtype;  // As the file spells it, such as "I64".
  std::vector<size_t> shape;
  std::string_view bytes;  // Of the right length for the type and shape; not always aligned.

  // Converts the elements from index `first` on. The type must be one of the floats.
  void Read(size_t first, std::span<float> out) const;
  [[nodiscard]] std::vector<float> ToFloats() const;
};

// Cheap to copy, and safe to use from several threads. Errors name the file and what is wrong.
class Safetensors {
 public:
  // Maps the file: only the parts that are read take memory.
  static Result<Safetensors> Open(const std::filesystem::path& path);
  // For weights compiled into the program. `bytes` must outlive the result.
  static Result<Safetensors> FromBytes(std::string_view bytes, std::string name);

  // Null when there is no such tensor.
  [[nodiscard]] const Tensor* Find(std::string_view name) const;
  // Fails unless the tensor exists, holds floats and has this shape, in which 0 means any size.
  [[nodiscard]] Result<const Tensor*> Get(std::string_view name,
                                          std::initializer_list<size_t> shape) const;
  // The same as a copy; also fails on values that are not finite.
  [[nodiscard]] Result<std::vector<float>> Floats(std::string_view name,
                                                  std::initializer_list<size_t> shape) const;

  // As `Tensor::Read`, for scattered rows of a large table, which would otherwise bring all of it
  // into memory in time. Costs a system call.
  void ReadScattered(const Tensor& tensor, size_t first, std::span<float> out) const;
  // Gives back the memory that reading `tensor` took. It can still be read again.
  void Release(const Tensor& tensor) const;

  [[nodiscard]] std::unexpected<Error> Damaged(std::string_view fault) const;

 private:
  struct Contents;
  std::shared_ptr<Contents> contents_;
};

}  // namespace discern::model
