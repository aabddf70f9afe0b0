fn main() -> std::process::ExitCode {
    touchstone_cli::main(std::env::args_os().collect()).into()
}
