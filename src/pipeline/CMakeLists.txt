discern_library(pipeline DEPS ${DISCERN_LOWER_FOLDERS})
