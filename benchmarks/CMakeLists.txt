add_executable(jddr_floor floor.cpp)
target_link_libraries(jddr_floor PRIVATE jddr_commands)
