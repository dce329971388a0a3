discern_library(engine DEPS ${DISCERN_LOWER_FOLDERS})
discern_embed(engine SettingFiles settings/*.json)
