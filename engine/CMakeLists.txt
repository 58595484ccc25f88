tokin_library(engine FOLDERS rules formats formats/csa formats/kif formats/training mate USES tokin_io)
target_link_libraries(tokin_engine PRIVATE Boost::headers)
