discern_library(search DEPS ${DISCERN_LOWER_FOLDERS})
