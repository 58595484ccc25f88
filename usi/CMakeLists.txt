tokin_library(usi USES tokin_player spdlog::spdlog Boost::headers)
