// The grammar's own scanner, compiled so that three of its faults cannot be reached.

#include <ctype.h>

#include "tree_sitter/parser.h"

// It leaves a length field out when it checks that its here-documents fit the buffer.
#undef TREE_SITTER_SERIALIZATION_BUFFER_SIZE
#define TREE_SITTER_SERIALIZATION_BUFFER_SIZE 1000

// It passes whole code points to a function that takes bytes.
#undef isdigit
#define isdigit(c) ((c) >= '0' && (c) <= '9')

#define tree_sitter_bash_external_scanner_scan scan_unaided
#include "scanner.c"
#undef tree_sitter_bash_external_scanner_scan

// It asks for the column at each character of a here-document, and the runtime counts from the
// start of the line each time. These count along instead.
static _Thread_local struct {
  void (*advance)(TSLexer*, bool);
  uint32_t (*get_column)(TSLexer*);
  int64_t column;  // Negative until first asked for.
} runtime;

static void advance_counting(TSLexer* lexer, bool is_skipped) {
  if (runtime.column >= 0) runtime.column = lexer->lookahead == '\n' ? 0 : runtime.column + 1;
  runtime.advance(lexer, is_skipped);
}

static uint32_t counted_column(TSLexer* lexer) {
  if (runtime.column < 0) runtime.column = runtime.get_column(lexer);
  return (uint32_t)runtime.column;
}

bool tree_sitter_bash_external_scanner_scan(void* payload, TSLexer* lexer, const bool* valid) {
  runtime.advance = lexer->advance;
  runtime.get_column = lexer->get_column;
  runtime.column = -1;
  lexer->advance = advance_counting;
  lexer->get_column = counted_column;
  const bool found = scan_unaided(payload, lexer, valid);
  lexer->advance = runtime.advance;
  lexer->get_column = runtime.get_column;
  return found;
}
