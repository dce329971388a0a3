discern_library(mcp DEPS base engine)
