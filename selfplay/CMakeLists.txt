find_package(Eigen3 REQUIRED NO_MODULE)
tokin_library(selfplay USES tokin_mcts tokin_book)
target_link_libraries(tokin_selfplay PRIVATE Eigen3::Eigen)
