fn main() -> std::process::ExitCode {
    mutare_cli::cargo_mutare()
}
