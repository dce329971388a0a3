#pragma once

#include <span>
#include <string_view>

namespace discern {

// A data file compiled into the program by discern_embed (cmake/embed.cmake).
struct EmbeddedFile {
  std::string_view name;   // without its folder
  std::string_view bytes;  // aligned to 64 bytes
};

}  // namespace discern

#ifdef __APPLE__
#define DISCERN_READ_ONLY_SECTION ".pushsection __TEXT,__const\n"
#else
#define DISCERN_READ_ONLY_SECTION ".pushsection .rodata\n"
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare.
#define DISCERN_INCLUDE_FILE(symbol, path)                                                 \
  asm(DISCERN_READ_ONLY_SECTION ".balign 64\n" #symbol ":\n.incbin \"" path "\"\n" #symbol \
                                "_end:\n.byte 0\n.popsection");                            \
  extern const char symbol[] asm(#symbol);                                                 \
  extern const char symbol##_end[] asm(#symbol "_end")
// NOLINTEND(bugprone-macro-parentheses)
