discern_library(server DEPS engine PACKAGES libzstd)
