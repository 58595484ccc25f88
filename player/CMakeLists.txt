tokin_library(player USES tokin_book)
target_link_libraries(tokin_player PRIVATE spdlog::spdlog)
