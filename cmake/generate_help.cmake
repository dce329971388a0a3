# Run while installing: has `program` write its man page and completions into `share`.
file(WRITE "${share}/empty.jsonc" "{}")

function(write_output file)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env "DISCERN_CONFIG=${share}/empty.jsonc" "${program}" ${ARGN}
    OUTPUT_FILE "${share}/${file}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

write_output(discern.1 manual)
execute_process(COMMAND gzip -9nf "${share}/discern.1" COMMAND_ERROR_IS_FATAL ANY)
foreach(shell bash zsh fish)
  write_output(${shell} completions ${shell})
endforeach()
