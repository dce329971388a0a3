discern_library(route DEPS base text model judge PACKAGES re2)
discern_embed(route DataFiles cues.txt weights/*)
