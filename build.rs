//! The binary embeds the levels and sprites, so a change to one must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=levels");
    println!("cargo::rerun-if-changed=sprites");
}
