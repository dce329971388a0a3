// Boost 1.81 writes 0.5 as "5E-1", cannot indent, and passes malformed UTF-8 through.

#include <cmath>

#include "base/json.h"
#include "base/utf8.h"

namespace discern {
namespace {

enum class Layout { kOneLine, kIndented };

class Writer {
 public:
  explicit Writer(Layout layout) : layout_(layout) {}

  template <typename Value>
  std::string Finish(const Value& value) && {
    Write(value);
    return IsValidUtf8(out_) ? std::move(out_) : ToValidUtf8(out_);
  }

 private:
  void Write(const Json& value) {
    switch (value.kind()) {
      case boost::json::kind::object:
        return Write(value.get_object());
      case boost::json::kind::array:
        return WriteList('[', value.get_array(), ']', [this](const Json& item) { Write(item); });
      case boost::json::kind::string:
        return WriteString(value.get_string());
      case boost::json::kind::int64:
        out_ += std::to_string(value.get_int64());
        return;
      case boost::json::kind::uint64:
        out_ += std::to_string(value.get_uint64());
        return;
      case boost::json::kind::double_:
        out_ += std::isfinite(value.get_double()) ? fmt::format("{}", value.get_double()) : "null";
        return;
      case boost::json::kind::bool_:
        out_ += value.get_bool() ? "true" : "false";
        return;
      case boost::json::kind::null:
        out_ += "null";
        return;
    }
  }

  void Write(const JsonObject& object) {
    WriteList('{', object, '}', [this](const auto& member) {
      WriteString(member.key());
      out_ += layout_ == Layout::kIndented ? ": " : ":";
      Write(member.value());
    });
  }

  template <typename List, typename WriteItem>
  void WriteList(char open, const List& list, char close, WriteItem write_item) {
    out_ += open;
    ++depth_;
    for (const auto& item : list) {
      if (&item != list.begin()) out_ += ',';
      BreakLine();
      write_item(item);
    }
    --depth_;
    if (!list.empty()) BreakLine();
    out_ += close;
  }

  void BreakLine() {
    if (layout_ == Layout::kIndented) out_.append(1, '\n').append(2 * depth_, ' ');
  }

  void WriteString(std::string_view text) {
    out_ += '"';
    size_t plain = 0;
    for (size_t at = 0; at < text.size(); ++at) {
      const auto c = static_cast<unsigned char>(text[at]);
      if (c >= ' ' && c != '"' && c != '\\') continue;
      out_.append(text, plain, at - plain);
      plain = at + 1;
      switch (c) {
        case '"':
          out_ += "\\\"";
          break;
        case '\\':
          out_ += "\\\\";
          break;
        case '\n':
          out_ += "\\n";
          break;
        case '\r':
          out_ += "\\r";
          break;
        case '\t':
          out_ += "\\t";
          break;
        default:
          out_ += fmt::format("\\u{:04x}", c);
      }
    }
    out_.append(text, plain) += '"';
  }

  Layout layout_;
  size_t depth_ = 0;
  std::string out_;
};

}  // namespace

std::string ToJson(const Json& value) { return Writer(Layout::kOneLine).Finish(value); }
std::string ToJson(const JsonObject& object) { return Writer(Layout::kOneLine).Finish(object); }
std::string ToPrettyJson(const Json& value) { return Writer(Layout::kIndented).Finish(value); }

}  // namespace discern
