#include "server/decompress.h"

#include <zstd.h>

#include <memory>

#include "base/files.h"

namespace discern::server {

Result<std::string> DecompressZstd(std::string_view packed, size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  constexpr int kWindowBits = 25;
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, kWindowBits);
  ZSTD_inBuffer input{packed.data(), packed.size(), 0};
  std::string chunk(ZSTD_DStreamOutSize(), '\0');
  std::string text;
  for (;;) {
    ZSTD_outBuffer output{chunk.data(), chunk.size(), 0};
    const size_t wanted = ZSTD_decompressStream(context.get(), &output, &input);
    const bool at_end = input.pos == input.size;
    if (ZSTD_isError(wanted) != 0 || (wanted != 0 && at_end && output.pos < output.size)) {
      return Fail(ErrorCode::kInvalid, "the body is not whole zstd data");
    }
    if (text.size() + output.pos > limit) {
      return Fail(ErrorCode::kTooLarge, "the body expands past {} MiB", limit / kMiB);
    }
    text.append(chunk, 0, output.pos);
    if (wanted == 0 && at_end) return text;
  }
}

}  // namespace discern::server
