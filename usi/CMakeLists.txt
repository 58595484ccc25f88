tokin_library(usi USES tokin_mcts tokin_book spdlog::spdlog Boost::headers)
