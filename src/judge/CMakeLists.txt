discern_library(judge DEPS base model text secrets net store)
discern_embed(judge CheckFiles checks/*.json)
