find_package(Eigen3 REQUIRED NO_MODULE)
tokin_library(measure FOLDERS benchmarks USES tokin_player tokin_selfplay)
target_link_libraries(tokin_measure PRIVATE Boost::headers Eigen3::Eigen)
