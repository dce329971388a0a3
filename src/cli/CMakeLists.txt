discern_library(cli DEPS ${DISCERN_LOWER_FOLDERS})

add_executable(discern main.cc)
target_link_libraries(discern PRIVATE discern_cli)
discern_keep_registrations(discern)
install(TARGETS discern)
