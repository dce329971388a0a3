#pragma once

#include <string_view>
#include <utility>

namespace discern {

// Owns a file descriptor. A negative number, as a failed system call gives, is "none".
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

// Returns false, with errno set, unless every byte was written.
bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace discern
