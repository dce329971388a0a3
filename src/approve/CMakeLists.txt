discern_library(approve DEPS base shell judge)
