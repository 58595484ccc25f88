tokin_library(book USES tokin_mcts)
