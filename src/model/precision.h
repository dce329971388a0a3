#pragma once

#include <cstdint>

namespace discern::model {

enum class Precision : uint8_t {
  kFast,      // 8-bit products on processors with VNNI instructions, otherwise as `kAccurate`.
  kAccurate,  // 16-bit products: the same scores on every processor, at about half the speed.
};

}  // namespace discern::model
