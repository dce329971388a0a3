discern_library(setup DEPS engine)
