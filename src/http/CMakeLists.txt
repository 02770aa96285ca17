memoor_part(http memoor_platform ${curl} ${ssl})
# GCC mistakes Asio's allocator of coroutine frames for a mismatch, whenever it inlines only one of its two halves.
target_compile_options(memoor_http PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
