fn main() -> std::process::ExitCode {
    mutare_cli::mutare_reduce()
}
