discern_library(index DEPS base text)
