tokin_library(engine FOLDERS rules formats mate USES tokin_io)
target_link_libraries(tokin_engine PRIVATE Boost::headers)
