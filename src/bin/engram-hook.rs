fn main() -> std::process::ExitCode {
    engram::hook_main(std::env::args_os().skip(1))
}
