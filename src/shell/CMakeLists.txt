set(grammar "${CMAKE_SOURCE_DIR}/grammars/node_modules/tree-sitter-bash/src")
add_library(bash_grammar STATIC "${grammar}/parser.c" bash_scanner.c)
target_include_directories(bash_grammar PRIVATE "${grammar}")

discern_library(shell DEPS base PACKAGES tree-sitter LIBS bash_grammar)
discern_embed(shell ProgramFiles programs/*.txt)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::tree-sitter)
check_symbol_exists(ts_parser_set_timeout_micros tree_sitter/api.h HAVE_PARSER_TIMEOUT)
if(HAVE_PARSER_TIMEOUT)
  target_compile_definitions(discern_shell PRIVATE DISCERN_HAVE_PARSER_TIMEOUT)
endif()
