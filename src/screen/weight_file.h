#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace discern::screen {

// Reads the arrays of a file written by training/weight_file.py, in order: "DSW1", then for each
// array its length in bytes and its little-endian items. These files are compiled in, so a
// damaged one is a fault of the build and throws.
class WeightFile {
 public:
  explicit WeightFile(std::string_view bytes) : rest_(bytes) {
    if (Take(4) != "DSW1") throw std::logic_error("screen weights of an unknown version");
  }

  // The next array, without a copy.
  std::string_view Bytes() {
    uint32_t size = 0;
    std::memcpy(&size, Take(sizeof size).data(), sizeof size);
    return Take(size);
  }

  template <typename T>
  std::vector<T> Array() {
    const std::string_view bytes = Bytes();
    std::vector<T> items(bytes.size() / sizeof(T));
    std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
    return items;
  }

  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  std::string_view Take(size_t size) {
    if (size > rest_.size()) throw std::logic_error("screen weights are cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace discern::screen
