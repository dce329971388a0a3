discern_library(judge DEPS base)
discern_embed(judge CheckFiles checks/*.json)
