memoor_part(embedding memoor_http memoor_record ${icuuc} ${re2} ${sentencepiece})
# The model runs in loops that GCC vectorises only at this level. Clang does so at -O2, and
# refuses a precompiled header of another level.
target_compile_options(memoor_embedding PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3>)
