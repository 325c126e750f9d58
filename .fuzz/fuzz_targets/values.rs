#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| grundy::fuzzing::read_value(bytes));
