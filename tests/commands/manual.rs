//! The manual: its examples run as they are written, and its links lead somewhere.
//!
//! A block fenced as `toml file=NAME` is saved under that name, and each line of one fenced as `sh run` is run. A quotation is from a report
//! that those have made.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::support::process::{Process, snapback};

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|file| file.unwrap().path());
    docs.filter(|path| path.is_file())
        .chain(["README.md", "CHANGELOG.md"].map(|name| root.join(name)))
        .collect()
}

/// A page's prose and its fenced blocks, in turns.
fn parts(page: &Path) -> Vec<String> {
    fs::read_to_string(page).unwrap().split("```").map(String::from).collect()
}

fn prose(page: &Path) -> String {
    parts(page).into_iter().step_by(2).collect()
}

/// Returns how many commands it has run.
fn follow(page: &Path) -> usize {
    let folder = TempDir::new().unwrap();
    let mut commands = 0;
    for block in parts(page).iter().skip(1).step_by(2) {
        let (fence, text) = block.split_once('\n').unwrap();
        if let Some((_, name)) = fence.split_once(" file=") {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        } else if fence == "sh run" {
            for line in text.trim().lines() {
                let command = line.split(" #").next().unwrap().trim();
                let mut process =
                    Process::start(snapback(command.strip_prefix("snapback ").unwrap()).current_dir(&folder));
                assert_eq!(process.exit_code(), Some(0), "{}: {line}\n{}", page.display(), process.printed);
                commands += 1;
            }
        }
    }
    let reports: String = fs::read_dir(&folder)
        .unwrap()
        .filter_map(|made| fs::read_to_string(made.unwrap().path().join("index.html")).ok())
        .map(|html| html.replace("&lt;", "<").replace('\u{a0}', " "))
        .collect();
    for quoted in prose(page).lines().filter_map(|line| line.strip_prefix("> ")) {
        assert!(reports.contains(quoted), "{}: no report says {quoted}", page.display());
    }
    commands
}

#[test]
#[ignore = "takes a minute"]
fn every_example_that_needs_no_window_and_no_server_runs() {
    assert!(pages().iter().map(|page| follow(page)).sum::<usize>() > 40);
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = prose(&page);
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading =
                || prose(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !target.exists() || !heading.is_empty() && !has_heading() {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
