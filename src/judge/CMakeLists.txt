discern_library(judge DEPS base secrets net store)
discern_embed(judge CheckFiles checks/*.json)
