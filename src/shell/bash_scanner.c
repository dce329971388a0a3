// The grammar's own scanner, compiled so that two of its faults cannot be reached.

#include <ctype.h>

#include "tree_sitter/parser.h"

// It leaves a length field out when it checks that its here-documents fit the buffer.
#undef TREE_SITTER_SERIALIZATION_BUFFER_SIZE
#define TREE_SITTER_SERIALIZATION_BUFFER_SIZE 1000

// It passes whole code points to a function that takes bytes.
#undef isdigit
#define isdigit(c) ((c) >= '0' && (c) <= '9')

#include "scanner.c"
