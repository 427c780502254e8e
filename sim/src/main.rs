//! The `morpho` command, with what ships in the box.

#[global_allocator]
static ALLOCATOR: morpho::Allocator = morpho::Allocator;

fn main() -> std::process::ExitCode {
    morpho::main_with(morpho::Registry::builtin())
}
