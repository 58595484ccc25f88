tokin_library(usi USES tokin_mcts tokin_book Threads::Threads spdlog::spdlog)
target_link_libraries(tokin_usi PRIVATE Boost::filesystem)
