#include "extract/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::extract {
namespace {

// The value of `charset=` in a header or a tag, in lower case.
std::string CharsetIn(std::string_view text) {
  const std::string lower = ToLower(text);
  const std::size_t key = lower.find("charset");
  if (key == std::string::npos) return "";
  const std::size_t start = lower.find_first_not_of(" \t\r\n=\"'", key + 7);
  if (start == std::string::npos) return "";
  return lower.substr(start, lower.find_first_of(" \t\r\n\"';/>,", start) - start);
}

std::string CharsetInMeta(std::string_view html) {
  constexpr std::size_t kScannedBytes = 16384;
  const std::string head = ToLower(html.substr(0, kScannedBytes));
  for (std::size_t at = head.find("<meta"); at != std::string::npos;) {
    const std::size_t end = head.find('>', at);
    const std::string charset = CharsetIn(std::string_view(head).substr(at, end - at));
    // A tag that could be read as ASCII is not in UTF-16, whatever it says.
    if (!charset.empty()) return charset.starts_with("utf-16") ? "" : charset;
    at = head.find("<meta", end);
  }
  return "";
}

// On the web these labels mean a larger character set than they name.
std::string WebMeaningOf(const std::string& charset) {
  if (charset == "iso-8859-1" || charset == "latin1") return "windows-1252";
  if (charset == "gb2312" || charset == "gbk") return "gb18030";
  if (charset == "euc-kr") return "windows-949";
  if (charset == "us-ascii" || charset == "ascii" || charset == "utf-8") return "";
  return charset;
}

}  // namespace

std::string DecodeSource(const Source& source, Format format) {
  const std::string_view bytes = source.bytes;
  const bool has_mark = bytes.starts_with("\xef\xbb\xbf") || bytes.starts_with("\xff\xfe") ||
                        bytes.starts_with("\xfe\xff");
  std::string charset = CharsetIn(source.content_type);
  if (charset.empty() && format == Format::kHtml) charset = CharsetInMeta(bytes);
  charset = WebMeaningOf(charset);
  if (has_mark || charset.empty()) return DecodeText(bytes);

  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(charset.c_str(), &status));
  if (converter.isNull() != 0) return DecodeText(bytes);
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                            converter.getAlias(), status)
      .toUTF8String(text);
}

}  // namespace discern::extract
