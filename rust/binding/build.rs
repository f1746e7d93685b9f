//! Stops a build that would install no rulesets.
//!
//! The packages in `plugins/` reach the wheel through symlinks in `python/`. Where git cannot make
//! symlinks, it writes each as a small text file, which maturin would skip in silence.

use std::fs;

const PYTHON_SOURCE: &str = "../../python";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for entry in fs::read_dir(PYTHON_SOURCE).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("rollwright_") {
            println!("cargo::rerun-if-changed={PYTHON_SOURCE}/{name}/py.typed");
            if !entry.path().is_dir() {
                println!(
                    "cargo::error=python/{name} should be a symlink to plugins/{name}. Clone again with \
                     `git clone -c core.symlinks=true` (on Windows, turn on Developer Mode first)."
                );
            }
        }
    }
}
