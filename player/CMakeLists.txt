tokin_library(player USES tokin_mcts tokin_book)
