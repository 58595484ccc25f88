tokin_library(mcts USES tokin_nn Threads::Threads)
target_link_libraries(tokin_mcts PRIVATE Boost::headers)
