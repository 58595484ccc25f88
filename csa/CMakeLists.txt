tokin_library(csa USES tokin_player)
