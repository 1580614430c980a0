#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| engram::fuzzing::shared_file(input));
