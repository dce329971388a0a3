#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/result.h"

namespace discern::model {

// A file mapped for reading. Cheap to copy; the mapping lasts as long as any copy.
class MappedFile {
 public:
  static Result<MappedFile> Open(const Path& path);

  [[nodiscard]] std::string_view bytes() const { return {mapping_.get(), size_}; }
  // Differs once the file has been written to or replaced.
  [[nodiscard]] const std::string& version() const { return version_; }
  // In hexadecimal. Holds little of the file in memory at a time.
  [[nodiscard]] std::string Sha256() const;
  // Copies a part of `bytes()` without bringing it into the process's memory.
  [[nodiscard]] bool Copy(std::string_view part, void* out) const;
  // Takes a part of `bytes()` out of the process's memory until it is read again.
  void Release(std::string_view part) const;

 private:
  std::shared_ptr<const Descriptor> file_;
  std::shared_ptr<char> mapping_;
  size_t size_ = 0;
  std::string version_;
};

}  // namespace discern::model
