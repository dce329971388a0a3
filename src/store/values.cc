#include "store/values.h"

#include <sqlite3.h>
#include <zstd.h>

#include <memory>

namespace discern::store {
namespace {

// SQLite's own limit on a value; a frame that claims more is damaged.
constexpr size_t kLongestText = 1'000'000'000;

sqlite3_stmt* AsStatement(void* statement) { return static_cast<sqlite3_stmt*>(statement); }

int BindCompressed(sqlite3_stmt* statement, int index, std::string_view text) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(text.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), text.data(), text.size());
  if (ZSTD_isError(size) != 0) return SQLITE_NOMEM;
  return sqlite3_bind_blob64(statement, index, frame.data(), size, SQLITE_TRANSIENT);
}

}  // namespace

int Bind(void* statement, int index, const Parameter& parameter) {
  sqlite3_stmt* target = AsStatement(statement);
  const Parameter::Value& value = parameter.value();
  if (const auto* number = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(target, index, *number);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return sqlite3_bind_double(target, index, *number);
  }
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    return sqlite3_bind_text64(target, index, text->data(), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  if (const auto* blob = std::get_if<Parameter::Blob>(&value)) {
    if (blob->bytes.empty()) return sqlite3_bind_zeroblob(target, index, 0);
    return sqlite3_bind_blob64(target, index, blob->bytes.data(), blob->bytes.size(),
                               SQLITE_STATIC);
  }
  if (const auto* plain = std::get_if<Parameter::ToCompress>(&value)) {
    return BindCompressed(target, index, plain->text);
  }
  return sqlite3_bind_null(target, index);
}

bool Row::IsNull(int column) const {
  return sqlite3_column_type(AsStatement(statement_), column) == SQLITE_NULL;
}

int64_t Row::Integer(int column) const {
  return sqlite3_column_int64(AsStatement(statement_), column);
}

double Row::Real(int column) const {
  return sqlite3_column_double(AsStatement(statement_), column);
}

std::string_view Row::Text(int column) const {
  const void* bytes = sqlite3_column_blob(AsStatement(statement_), column);
  return {static_cast<const char*>(bytes),
          static_cast<size_t>(sqlite3_column_bytes(AsStatement(statement_), column))};
}

Result<std::string> Row::Decompressed(int column) const {
  const std::string_view frame = Text(column);
  if (frame.empty()) return "";
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size <= kLongestText) {
    std::string text(size, '\0');
    if (ZSTD_decompress(text.data(), size, frame.data(), frame.size()) == size) return text;
  }
  return Fail(ErrorCode::kCorrupt, "a stored text is damaged");
}

}  // namespace discern::store
