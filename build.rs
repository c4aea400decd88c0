//! The binary embeds the levels and sprites, so a change to one must rebuild it. With the feature `web` it also embeds
//! the browser client, which is this package built for WebAssembly, and the script with which miniquad draws there.

use std::env::var_os;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const TARGET: &str = "wasm32-unknown-unknown";

fn tool(variable: &str) -> Result<Command, Box<dyn Error>> {
    let mut command = Command::new(var_os(variable).ok_or(format!("cargo did not set {variable}"))?);
    // These are meant for the build that runs this script.
    for name in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_FEATURE_WEB"] {
        command.env_remove(name);
    }
    Ok(command)
}

fn build_browser_client(out: &Path) -> Result<(), Box<dyn Error>> {
    let library = tool("RUSTC")?.args(["--print", "target-libdir", "--target", TARGET]).output()?.stdout;
    let library = str::from_utf8(&library)?.trim();
    if !Path::new(library).is_dir() {
        if var_os("CARGO_FEATURE_WEB_IF_POSSIBLE").is_some() {
            println!(
                "cargo::warning=there will be no browser client; for one, run `rustup target add {TARGET}`"
            );
            // Until the target is there, this has cargo look for it at each build.
            println!("cargo::rerun-if-changed={library}");
            fs::write(out.join("gl.js"), "")?;
            return Ok(fs::write(out.join("snapback.wasm"), "")?);
        }
        return Err(format!(
            "the feature `web` needs Rust's WebAssembly target: run `rustup target add {TARGET}`"
        )
        .into());
    }
    let folder = var_os("SNAPBACK_BROWSER_TARGET_DIR").map_or(out.join("target"), PathBuf::from);
    let built = tool("CARGO")?
        .args(["build", "--locked", "--bin", "snapback", "--profile", "browser", "--target", TARGET])
        .args(["--message-format", "json-render-diagnostics", "--target-dir"])
        .arg(&folder)
        .output()?;
    if !built.status.success() {
        return Err(
            format!("the browser client did not build:\n{}", String::from_utf8_lossy(&built.stderr)).into()
        );
    }
    // Cargo says of each crate that it built where that crate's manifest is.
    let messages = String::from_utf8(built.stdout)?;
    let manifests =
        messages.lines().filter_map(|line| line.split_once(r#""manifest_path":""#)?.1.split('"').next());
    let mut scripts =
        manifests.map(|path| Path::new(&path.replace(r"\\", r"\")).with_file_name("js").join("gl.js"));
    fs::copy(scripts.find(|script| script.is_file()).ok_or("miniquad has no js/gl.js")?, out.join("gl.js"))?;
    fs::copy(folder.join(TARGET).join("browser/snapback.wasm"), out.join("snapback.wasm"))?;
    Ok(())
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=levels");
    println!("cargo::rerun-if-changed=sprites");
    println!("cargo::rerun-if-changed=techniques");
    let Some(out) = var_os("CARGO_FEATURE_WEB").and(var_os("OUT_DIR")) else { return ExitCode::SUCCESS };
    let sources =
        ["src", "game/src", "server/src", "shared/src", "shared/languages", "study/src", "Cargo.lock"];
    for path in sources {
        if Path::new(path).exists() {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    if let Err(cause) = build_browser_client(Path::new(&out)) {
        eprintln!("{cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
