fn main() -> std::process::ExitCode {
    engram::cli_main(std::env::args_os().skip(1))
}
