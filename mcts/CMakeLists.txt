tokin_library(mcts USES tokin_nn Threads::Threads)
