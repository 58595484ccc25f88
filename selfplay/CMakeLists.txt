find_package(Eigen3 REQUIRED NO_MODULE)
tokin_library(selfplay USES tokin_mcts tokin_book nlohmann_json::nlohmann_json)
target_link_libraries(tokin_selfplay PRIVATE Boost::headers Eigen3::Eigen)
