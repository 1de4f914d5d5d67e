//! The command that replays a finding.

use std::path::Path;

pub fn replay(scenario: &Path, project: Option<&str>) -> String {
    let project = project.map(Path::new).filter(|dir| *dir != Path::new("."));
    let project = project.map(|dir| format!(" --project {}", shell_word(dir))).unwrap_or_default();
    format!("sungari replay {}{project}", shell_word(scenario))
}

/// As a POSIX shell reads it, and never as an option.
fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into_owned() };
    let is_plain = path.chars().all(|character| character.is_ascii_alphanumeric() || "/._-".contains(character));
    if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
