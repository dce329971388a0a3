# What goes beside the program, for `./dev install` and for every package.

# The OpenCode plugin. `discern setup opencode` finds this folder from the program's own path.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS package.json)
file(READ package.json manifest)
string(JSON manifest REMOVE "${manifest}" devDependencies)
file(WRITE "${CMAKE_BINARY_DIR}/share/package.json" "${manifest}\n")
install(FILES "${CMAKE_BINARY_DIR}/share/package.json" LICENSE DESTINATION share/discern/opencode)
install(DIRECTORY plugin DESTINATION share/discern/opencode)
