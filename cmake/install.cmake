# What goes beside the program, for `./dev install` and for every package.

set(share "${CMAKE_BINARY_DIR}/share")

# The OpenCode plugin. `discern setup opencode` finds this folder from the program's own path.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS package.json)
file(READ package.json manifest)
string(JSON manifest REMOVE "${manifest}" devDependencies)
file(WRITE "${share}/package.json" "${manifest}\n")
install(FILES "${share}/package.json" LICENSE DESTINATION share/discern/opencode)
install(DIRECTORY plugin DESTINATION share/discern/opencode)

# The program writes its own man page and completions, away from the user's configuration.
install(CODE "set(program \"$<TARGET_FILE:discern>\")\nset(share \"${share}\")")
install(SCRIPT cmake/generate_help.cmake)

install(FILES "${share}/discern.1.gz" DESTINATION share/man/man1)
install(FILES "${share}/bash" DESTINATION share/bash-completion/completions RENAME discern)
install(FILES "${share}/fish" DESTINATION share/fish/vendor_completions.d RENAME discern.fish)
# Debian's zsh looks in the second under /usr, and in the first under /usr/local.
install(FILES "${share}/zsh" DESTINATION share/zsh/site-functions RENAME _discern)
install(FILES "${share}/zsh" DESTINATION share/zsh/vendor-completions RENAME _discern)

install(DIRECTORY docs/ DESTINATION share/doc/discern)
install(FILES LICENSE DESTINATION share/doc/discern RENAME copyright)

# What is compiled into the program: a grammar, the libraries' headers and trained weights.
set(licences share/doc/discern/licences)
install(FILES grammars/node_modules/tree-sitter-bash/LICENSE
        DESTINATION ${licences} RENAME tree-sitter-bash)
file(GLOB package_lists scripts/packages.txt src/*/packages.txt)
set(libraries libboost-dev)
foreach(list IN LISTS package_lists)
  file(STRINGS "${list}" listed REGEX "^lib.*-dev$")
  list(APPEND libraries ${listed})
endforeach()
list(FILTER libraries EXCLUDE REGEX "^libg(mock|test)")
foreach(package IN LISTS libraries)
  # Debian may link a package's folder of documents, or the file itself, to another's.
  file(REAL_PATH /usr/share/doc/${package}/copyright copyright)
  install(FILES "${copyright}" DESTINATION ${licences} RENAME ${package} OPTIONAL)
endforeach()
install(DIRECTORY training/ DESTINATION ${licences}/weights FILES_MATCHING PATTERN README.md
        PATTERN examples EXCLUDE PATTERN __pycache__ EXCLUDE)
