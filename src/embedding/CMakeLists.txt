memoor_part(embedding memoor_http memoor_record ${icuuc} ${onnxruntime} ${re2} ${sentencepiece})
# Every start converts millions of weights, in loops that GCC vectorises only at this level. Clang does so at -O2, and
# refuses a precompiled header of another level.
target_compile_options(memoor_embedding PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O3>)
