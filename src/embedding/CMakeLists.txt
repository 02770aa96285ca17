memoor_part(embedding memoor_http memoor_record ${icuuc} ${onnxruntime} ${re2} ${sentencepiece})
# Every start converts millions of weights, in loops that only this level vectorises.
target_compile_options(memoor_embedding PRIVATE $<$<CONFIG:Release>:-O3>)
