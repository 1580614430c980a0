fn main() -> std::process::ExitCode {
    engram::mcp_main(std::env::args_os().skip(1))
}
