discern_library(hooks DEPS base secrets store engine)
