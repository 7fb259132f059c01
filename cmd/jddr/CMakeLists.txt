add_executable(jddr main.cpp)
target_link_libraries(jddr PRIVATE jddr_shell)
target_link_options(jddr PRIVATE LINKER:--gc-sections LINKER:--as-needed)
