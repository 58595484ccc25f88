tokin_library(usi USES tokin_engine $<TARGET_NAME_IF_EXISTS:tokin_mcts> $<TARGET_NAME_IF_EXISTS:tokin_book>
                       Threads::Threads spdlog::spdlog)
target_link_libraries(tokin_usi PRIVATE Boost::filesystem)
