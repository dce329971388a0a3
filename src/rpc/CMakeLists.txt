discern_library(rpc DEPS base engine)
